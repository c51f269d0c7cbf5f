"""The installed command as real processes, for what only a process can show: signals, kills and logs."""

import asyncio
import itertools
import json
import os
import signal
import sys
from pathlib import Path

from tests.standins.memory import until

_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT", "PYTHONPATH")


class Process:
    def __init__(self, process, log_file):
        self._process = process
        self.pid = process.pid
        self.log_file = log_file

    @property
    def status(self):
        return self._process.returncode

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def entries(self):
        return [json.loads(line) for line in self.log.splitlines(keepends=True) if line.endswith("}\n")]

    async def logged(self, words, patience=120):
        await until(lambda: words in self.log or self.status is not None, words, patience)
        assert words in self.log, self.log

    async def end(self, how=signal.SIGTERM):
        if self.status is None:
            self._process.send_signal(how)
        return await self.ended()

    async def kill(self):
        return await self.end(signal.SIGKILL)

    async def ended(self):
        return await self._process.wait()

    def megabytes(self, field="VmRSS"):
        """Linux only. `VmHWM` is the peak."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 10**6

    def cpu_seconds(self):
        """Linux only, and without its children."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Deployment:
    """One installation. Its settings are only those given, and its processes end with it."""

    def __init__(self, folder, *environments):
        self.folder = Path(folder)
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env |= {"DEEPBONER_HOME": str(self.folder / "home"), "HF_HUB_OFFLINE": "1"}
        for environment in environments:
            self.env |= environment
        self.program = ("-m", "deepboner")
        self.processes = []
        self._numbers = itertools.count()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for process in self.processes:
            await process.kill()

    async def start(self, *arguments, ready=True, **env):
        log_file = self.folder / f"{next(self._numbers)}-{arguments[0]}.log"
        with log_file.open("wb") as log:
            process = Process(await self._spawn(arguments, env, log, log), log_file)
        self.processes.append(process)
        if ready:
            await process.logged("Ready")
        return process

    async def run(self, *arguments, **env):
        """Returns the exit status, stdout and stderr."""
        process = await self._spawn(arguments, env, asyncio.subprocess.PIPE, asyncio.subprocess.PIPE)
        out, err = await process.communicate()
        return process.returncode, out.decode(), err.decode()

    async def _spawn(self, arguments, env, stdout, stderr):
        return await asyncio.create_subprocess_exec(
            *(sys.executable, *self.program, *map(str, arguments)),
            env=self.env | {name: str(value) for name, value in env.items()},
            cwd=self.folder,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
