"""A reply as the Discord messages that it takes."""

import io
from dataclasses import dataclass, field, replace
from typing import Any

import discord

from deepboner.adapters.discord import markdown
from deepboner.adapters.splitting import clip, pack, units
from deepboner.bot.messages import Button, File, Reply

BUTTON_PREFIX = "do:"
CONTENT_LIMIT = 2_000
_DESCRIPTION_LIMIT = 4_096
_TITLE_LIMIT = 256
_FILES_PER_MESSAGE = 10
_BYTES_PER_MESSAGE = 24 * 2**20
_COLOUR = 0x2F6F8F

Fingerprint = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Part:
    text: str = ""
    card: bool = False
    title: str | None = None
    buttons: list[Button] = field(default_factory=list)
    files: list[File] = field(default_factory=list)

    @property
    def fingerprint(self) -> Fingerprint:
        """Discord rewrites file names, so files are known by their sizes."""
        return self.text, tuple(len(file.content) for file in self.files)

    def arguments(self) -> dict[str, Any]:
        """What `send` takes. Made anew for each try, since sending closes the files."""
        arguments: dict[str, Any] = {"allowed_mentions": discord.AllowedMentions.none()}
        if self.card:
            arguments["embed"] = discord.Embed(title=self.title, description=self.text, colour=_COLOUR)
        else:
            arguments |= {"content": self.text, "suppress_embeds": True}
        if self.buttons:
            arguments["view"] = _view(self.buttons)
        if self.files:
            arguments["files"] = [discord.File(io.BytesIO(file.content), file.name) for file in self.files]
        return arguments

    def smaller(self) -> list["Part"]:
        """The same lines in plain messages of half the size, for when Discord refuses this one."""
        lines = [f"**{self.title}**"] * bool(self.title) + self.text.split("\n")
        runs = pack(lines, lambda line: units(line) + 1, CONTENT_LIMIT // 2)
        texts = filter(None, ("\n".join(run).strip() for run in runs))
        return _with_buttons([Part(text) for text in texts], self.buttons)


def fingerprint(message: discord.Message) -> Fingerprint:
    text = message.content or "".join(embed.description or "" for embed in message.embeds)
    return text, tuple(attachment.size for attachment in message.attachments)


def parts(reply: Reply) -> list[Part]:
    prose = (
        _cards(reply) if reply.card else [Part(text) for text in markdown.pages(reply.blocks, CONTENT_LIMIT)]
    )
    # Each file weighs at least a tenth of a message, which holds ten.
    least = _BYTES_PER_MESSAGE // _FILES_PER_MESSAGE
    batches = pack(reply.files, lambda file: max(len(file.content), least), _BYTES_PER_MESSAGE)
    return _with_buttons(prose, reply.buttons) + [Part(files=batch) for batch in batches]


def _cards(reply: Reply) -> list[Part]:
    blocks, title = reply.blocks, None
    if len(blocks) > 1 and blocks[0].kind == "heading" and not any(span.url for span in blocks[0].spans):
        heading = markdown.title(blocks[0])
        if 0 < units(heading) <= _TITLE_LIMIT:
            blocks, title = blocks[1:], heading
    # Cut to the size of a plain message first, so that a refused card can still go as such messages.
    texts = markdown.pages(blocks, CONTENT_LIMIT)
    runs = pack(texts, lambda text: units(text) + 1, _DESCRIPTION_LIMIT) or [[]] * bool(title)
    return [Part("\n".join(run), card=True, title=None if n else title) for n, run in enumerate(runs)]


def _with_buttons(prose: list[Part], buttons: list[Button]) -> list[Part]:
    if not buttons:
        return prose
    return [*prose[:-1], replace(prose[-1] if prose else Part(), buttons=buttons)]


def _view(buttons: list[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    labels = {f"{BUTTON_PREFIX}{button.session}:{button.command}": button.label for button in buttons}
    # A shortened id would stand for another command, so such a button is left out.
    for identifier in [identifier for identifier in labels if units(identifier) <= 100][:25]:
        view.add_item(discord.ui.Button(label=clip(labels[identifier], 80), custom_id=identifier))
    # The id says all there is to know, so the library need not keep the view in memory.
    view.stop()
    return view
