"""How a long-running process ends on Ctrl-C or SIGTERM."""

import asyncio
import os
import signal
import threading

_SECONDS_TO_END = 8


def cancel_when_told() -> None:
    """Either signal cancels the calling task."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    # Every step is committed or not at all, so whatever will not end in time can be cut off.
    deadline = threading.Timer(_SECONDS_TO_END, os._exit, [0])
    deadline.daemon = True

    def end(_signal: int, _frame: object) -> None:
        if task and not deadline.is_alive():
            deadline.start()
            loop.call_soon_threadsafe(task.cancel)

    for name in (signal.SIGTERM, signal.SIGINT):
        signal.signal(name, end)
