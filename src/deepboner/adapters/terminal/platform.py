"""The terminal as a platform: results on stdout, progress on stderr, and files in a folder."""

from pathlib import Path

from deepboner.adapters.terminal.screen import console, show
from deepboner.bot.local_platform import LocalPlatform
from deepboner.bot.messages import File, Incoming, Person, Place, Reply
from deepboner.bot.services import REPORT_FILES
from deepboner.research.prose import note
from deepboner.research.report.formats import Format

YOU = Person(id="terminal", name="the terminal's user")


class TerminalPlatform(LocalPlatform):
    name = "terminal"

    def __init__(self, folder: Path | None, *, results_on_stdout: bool) -> None:
        self.progress = console(stderr=True)
        self.results = console(stderr=not results_on_stdout)
        self.unsaved = False
        self.answering = False
        """Replies now answer a follow-up, and so are results."""
        self.report_files: tuple[Format, ...] = (*REPORT_FILES, "json") if folder else ()
        """Without a folder, only a file that is asked for is made, and it goes in the working folder."""
        self._folder = folder or Path()

    async def open_thread(
        self, message: Incoming, title: str, opening: Reply, *, key: str, again: bool, direct: bool = False
    ) -> Place:
        # What follows the first line tells a channel who asked.
        show(self.progress, opening.blocks[:1])
        return message.place

    async def show(self, place: Place, reply: Reply) -> None:
        if reply.blocks:
            show(self.results if reply.card or self.answering else self.progress, reply.blocks)
        if reply.files:
            show(self.progress, [note(self._save(self._folder, file)) for file in reply.files])

    def _save(self, folder: Path, file: File) -> str:
        wanted = path = folder / Path(file.name).name
        number = 1
        while path.exists():
            path = wanted.with_stem(f"{wanted.stem}-{(number := number + 1)}")
        try:
            path.write_bytes(file.content)
        except OSError as error:
            self.unsaved = True
            return f"Could not save {path}: {error.strerror}."
        return f"Saved {path}"
