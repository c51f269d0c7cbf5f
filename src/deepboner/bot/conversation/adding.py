"""Papers and trials that a colleague names or attaches. An attached file stays in its session."""

from asyncio import timeout, to_thread
from functools import partial

from deepboner.bot.conversation import steering
from deepboner.bot.conversation.replies import after_the_run, latest_state, plain
from deepboner.bot.messages import Reply, Upload
from deepboner.bot.platform import Refused
from deepboner.bot.running.patience import patiently
from deepboner.bot.turn import Turn
from deepboner.research.changes.identifiers import identifiers_in
from deepboner.research.evidence.records import Record
from deepboner.research.library.entries import Imported, UnreadableFile
from deepboner.research.prose import Block, code, note, paragraph
from deepboner.research.report.citations import cite
from deepboner.research.report.wording import shorten
from deepboner.research.state import Change, State
from deepboner.research.steering import admitted, in_force

LARGEST_UPLOAD = 25_000_000
MOST_ENTRIES = 1000
_DOWNLOAD_SECONDS = 120
_MOST_IDENTIFIERS = 50
_MOST_REMARKS = 4


async def add(turn: Turn, text: str) -> None:
    ids = identifiers_in(text)
    if not (ids or turn.message.uploads) or len(ids) > _MOST_IDENTIFIERS:
        example = code("add PMID 12345678")
        turn.say(
            plain(
                f"Give me up to {_MOST_IDENTIFIERS} PMIDs, DOIs or NCT numbers, as in ",
                example,
                ", or attach a PDF or RIS file.",
            )
        )
        return
    if after_the_run(turn):
        return
    state, by = await latest_state(turn), turn.message.sender.name
    excluded = {change.record for change in in_force(state) if change.kind == "exclude_record"}
    if ids and excluded.issuperset(ids) and not turn.message.uploads:
        await steering.undo(turn, f"undo exclude {' '.join(ids)}")
        return
    files, problems = await read_uploads(turn)
    added = await turn.services.engine(turn.session).add(state, ids, files, by=by)
    trouble = [paragraph(problem) for problem in problems + added.problems]
    if added.changes:
        lead = [
            steering.deeds(added.changes, added.state, by),
            *trouble,
            *_remarks(added.state, added.changes),
        ]
        await steering.announce(turn, state, added.state, lead, undoable=True)
    else:
        turn.say(Reply(blocks=[*trouble, note("Nothing was changed.")]))


async def read_uploads(turn: Turn) -> tuple[dict[str, list[Record]], list[str]]:
    """The records of each file that could be read, and a sentence for each problem."""
    files: dict[str, list[Record]] = {}
    problems = []
    for upload in turn.message.uploads:
        name = shorten(upload.name, 80)
        try:
            imported = await _read(turn, upload)
        except (UnreadableFile, Refused) as error:
            problems.append(f"I did not add {name}. {error}")
        else:
            files.setdefault(name, []).extend(imported.records)
            problems += [f"In {name}: {problem}" for problem in imported.problems[:_MOST_REMARKS]]
            if (more := len(imported.problems) - _MOST_REMARKS) > 0:
                problems.append(f"{name} has {more} more such problems.")
    return files, problems


async def _read(turn: Turn, upload: Upload) -> Imported:
    from deepboner.research.library.importing import read_file

    if upload.size > LARGEST_UPLOAD:
        raise UnreadableFile(f"It is larger than {LARGEST_UPLOAD // 10**6} MB, the most that I read here.")
    download = partial(turn.platform.download, upload, max_bytes=LARGEST_UPLOAD)
    try:
        # The thread's later messages wait behind this one.
        async with timeout(_DOWNLOAD_SECONDS):
            content = await patiently(lambda _: download(), again=False)
    except TimeoutError:
        raise UnreadableFile("It could not be downloaded. Please attach it again.") from None
    imported = await to_thread(read_file, upload.name, content)
    if len(imported.records) > MOST_ENTRIES:
        raise UnreadableFile(
            f"It has {len(imported.records):,} entries, and I take up to {MOST_ENTRIES:,} from a file. "
            "A whole collection belongs in the lab's library."
        )
    return imported


def _remarks(state: State, changes: list[Change]) -> list[Block]:
    """Why a record that was added by itself counts for nothing."""
    counted, remarks = admitted(state), []
    read = {finding.record for finding in state.findings}
    for record in (state.records[change.brought[0]] for change in changes if len(change.brought) == 1):
        if record.standing in ("retracted", "notice"):
            remarks.append(paragraph(cite(record), " counts for nothing in the grades."))
        elif record.id not in counted:
            remarks.append(paragraph(cite(record), " falls outside the limit on years."))
        elif record.id not in read and record.kind != "trial":
            remarks.append(paragraph("I read no result on a drug for this question in ", cite(record), "."))
    return remarks[:_MOST_REMARKS]
