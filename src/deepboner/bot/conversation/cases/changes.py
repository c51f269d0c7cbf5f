"""What a change did to a case's terms, and what moved in the ranking."""

from deepboner.bot.conversation.cases.results import leaders
from deepboner.research.genetics.case import Case, CaseResult
from deepboner.research.genetics.variants.variant import Shortlist
from deepboner.research.prose import Block, bold, listing, paragraph
from deepboner.research.report.wording import first_few

_WATCHED = 5
_MOST_NAMED = 8


def deeds(before: Case, after: Case) -> list[str]:
    old, new = ({term.id: term for term in case.terms} for case in (before, after))
    changed = [term for id, term in new.items() if id not in old or old[id].present != term.present]
    groups = {
        "added {}": [term for term in changed if term.present],
        "marked {} as absent": [term for term in changed if not term.present],
        "removed {}": [term for id, term in old.items() if id not in new],
    }
    done = [
        deed.format(first_few((term.name for term in terms), _MOST_NAMED))
        for deed, terms in groups.items()
        if terms
    ]
    if before.sex != after.sex:
        done.append(f"set the sex to {after.sex or 'unknown'}")
    if before.shortlist is not after.shortlist and before.shortlist != after.shortlist:
        done.append(_vcf_deed(before.shortlist, after.shortlist))
    elif before.pedigree != after.pedigree:
        done.append("added a PED file" if after.pedigree else "removed the PED file")
    return done


def _vcf_deed(before: Shortlist | None, after: Shortlist | None) -> str:
    if before is None or after is None:
        return "added a VCF" if after else "removed the VCF"
    is_placed = before.samples and not after.samples and before.records == after.records
    return "added a PED file to the VCF" if is_placed else "replaced the VCF"


def what_moved(before: CaseResult, after: CaseResult) -> list[Block]:
    old, new = ([match.gene for match in leaders(result)] for result in (before, after))
    if not old or not new:
        return []
    first = (
        f"{new[0]} is still first." if new[0] == old[0] else f"{new[0]} is now first, in place of {old[0]}."
    )
    moves = [
        _move(gene, old, new)
        for gene in dict.fromkeys([*new[:_WATCHED], *old[:_WATCHED]])
        if _place(gene, old) != _place(gene, new)
    ]
    rest = f"Moved: {listing(moves)}." if moves else f"The first {len(new[:_WATCHED])} are unchanged."
    return [paragraph(bold(first), f" {rest}")]


def _move(gene: str, old: list[str], new: list[str]) -> str:
    was, now = _place(gene, old), _place(gene, new)
    return f"{gene} from {was or f'below {len(old)}'} to {now or f'below {len(new)}'}"


def _place(gene: str, order: list[str]) -> int | None:
    return order.index(gene) + 1 if gene in order else None
