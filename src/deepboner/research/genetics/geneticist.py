"""The way into rare-disease work: open a case, edit its terms, and rank its genes and variants."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from deepboner.research.genetics.case import Case, CaseResult
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.inputs.files import File, Files, opened, sort_files
from deepboner.research.genetics.inputs.ids import Mention, ids_in
from deepboner.research.genetics.inputs.intake import MAX_TERMS, Intake, ProseReader
from deepboner.research.genetics.ontology import load_ontology
from deepboner.research.genetics.phenotypes import PatientTerm, Sex
from deepboner.research.genetics.profiles import Profiles
from deepboner.research.genetics.ranking import Fit
from deepboner.research.genetics.scoring import Scorer
from deepboner.research.genetics.similar import SimilarDisease, similar_diseases
from deepboner.research.genetics.text.reader import TermReader
from deepboner.research.genetics.variants.candidates import rank_variants
from deepboner.research.genetics.variants.filtering import filter_variants
from deepboner.research.genetics.variants.segregation import with_pedigree
from deepboner.research.prose import listing

_NO_FINDING = (
    "No finding that the patient has was recognised, so nothing can be ranked. "
    "Describe the findings, or give HPO ids such as HP:0001250."
)


class Geneticist:
    """Make one for a process. It is all CPU work with no network, and no method changes a case in place."""

    def __init__(self, home: Path) -> None:
        self.ontology = load_ontology(home)
        self.profiles = Profiles(self.ontology)
        self.scorer = Scorer(self.profiles)

    @cached_property
    def reader(self) -> TermReader:
        return TermReader(self.ontology)

    def open(self, text: str = "", files: Sequence[File] = ()) -> Case:
        """The case may turn out to have no terms; its result then says so."""
        return self.extend(Case(), text, files)

    def open_ids(self, observed: Sequence[str], excluded: Sequence[str] = (), sex: Sex | None = None) -> Case:
        intake = Intake(self.ontology, self._read)
        given = [*((text, True) for text in observed), *((text, False) for text in excluded)]
        ids = [(ids_in(f"HP:{text}" if text.isdecimal() else text), present) for text, present in given]
        intake.add_ids(Mention(id, present) for found, present in ids for id in found)
        unread = [str(place) for place, (found, _) in enumerate(ids, 1) if not found]
        notices = [f"Entries that are not HPO ids were left out: number {listing(unread)}."] if unread else []
        return Case(terms=list(intake.terms.values()), sex=sex, notices=intake.notices + notices)

    def extend(
        self, case: Case, text: str = "", files: Sequence[File] = (), *, read: ProseReader | None = None
    ) -> Case:
        """Take in more of a description, or more files. A newer term or VCF replaces an older one."""
        intake, found = self.take_in(text, files, read)
        shortlist, pedigree = case.shortlist, found.pedigree or case.pedigree
        if found.vcf is not None:
            with opened(found.vcf) as file:
                shortlist, pedigree = filter_variants(file, pedigree, self.profiles.gene_number), None
        elif shortlist and pedigree:
            shortlist, pedigree = with_pedigree(shortlist, pedigree), None
        elif found.pedigree:
            intake.note("The PED file is of use only with its VCF.")
        sex = (shortlist.sex if shortlist else None) or intake.sex or case.sex
        if intake.sex and intake.sex != sex:
            intake.note(f"The patient is taken as {sex}, as in the PED file, and not as {intake.sex}.")
        terms = _merged(case.terms, list(intake.terms.values()))
        return Case(terms=terms, sex=sex, shortlist=shortlist, pedigree=pedigree, notices=intake.notices)

    def take_in(self, text: str, files: Sequence[File], read: ProseReader | None) -> tuple[Intake, Files]:
        """Everything but the VCF."""
        found = sort_files(files)
        intake = Intake(self.ontology, self._read, read)
        intake.add_text(text)
        for content in found.texts:
            known = len(intake.terms)
            intake.add_text(content)
            if len(intake.terms) == known:
                intake.note("A file added no HPO term.")
        return intake, found

    def add(self, case: Case, words: str) -> Case:
        """Add terms by id or in words. "No seizures" adds an absent one."""
        terms, notices = self._named(words)
        return _edited(case, _merged(case.terms, terms), notices)

    def negate(self, case: Case, words: str) -> Case:
        """Mark terms as absent, whether or not the case has them yet."""
        terms, notices = ([term], []) if (term := _by_own_words(case, words)) else self._named(words)
        absent = [term.model_copy(update={"present": False}) for term in terms]
        # "No seizures" also takes back "focal seizures".
        denied = {term.id for term in absent}
        below = [t for t in case.terms if t.present and t.id not in denied and denied & self._lineage(t)]
        notices += [f"{term.name} was removed, as it is a form of what is absent." for term in below]
        return _edited(case, _merged([t for t in case.terms if t not in below], absent), notices)

    def remove(self, case: Case, words: str) -> Case:
        terms, notices = ([term], []) if (term := _by_own_words(case, words)) else self._named(words)
        removed: list[PatientTerm] = []
        for named in terms:
            own = [term for term in case.terms if term.id == named.id]
            own = own or [term for term in case.terms if named.id in self._lineage(term)]
            removed += own
            notices += [] if own else [f"{named.name} is not among the terms."]
        if not removed:
            raise CaseError(" ".join(notices))
        return _edited(case, [term for term in case.terms if term not in removed], notices)

    def result(self, case: Case, top: int = 30) -> CaseResult:
        present = self.profiles.numbers(term.id for term in case.terms if term.present)
        absent = self.profiles.numbers(term.id for term in case.terms if not term.present)
        version = self.ontology.version
        lost = [term.id for term in case.terms if not self.profiles.numbers([term.id])]
        result = CaseResult(
            observed=[term for term in case.terms if term.present],
            excluded=[term for term in case.terms if not term.present],
            sex=case.sex,
            notices=case.notices
            + ([f"Not in HPO {version}, and not used: {listing(lost)}."] if lost else []),
            hpo_release=version,
            credit=f"Uses the Human Phenotype Ontology, release {version} (HPO Consortium, hpo.jax.org).",
        )
        if not present:
            return result.model_copy(update={"error": _NO_FINDING})
        fit = Fit(self.scorer, present, absent, case.sex)
        variants = rank_variants(case.shortlist, fit, case.sex, top) if case.shortlist else None
        return result.model_copy(update={**dict(fit.ranking(top)), "variants": variants})

    def similar(self, disease: str, most: int = 5) -> list[SimilarDisease]:
        return similar_diseases(self.profiles, disease, most)

    def _read(self, prose: str) -> list[PatientTerm]:
        # Not `self.reader.read` itself, which would load the reader for ids too.
        return self.reader.read(prose)

    def _named(self, words: str) -> tuple[list[PatientTerm], list[str]]:
        intake = Intake(self.ontology, self._read)
        intake.add_text(words)
        if intake.terms:
            return list(intake.terms.values()), intake.notices
        if intake.notices:
            raise CaseError(" ".join(intake.notices))
        near = [f"{term.name} ({term.id})" for term in self.reader.closest(words[:200], 3)]
        advice = f"Did you mean {listing(near, 'or')}?" if near else "Try other words, or its HPO id."
        raise CaseError(f"I know no HPO term by that name. {advice}")

    def _lineage(self, term: PatientTerm) -> frozenset[str]:
        id = self.ontology.current(term.id)
        return self.ontology.ancestors(id) if id else frozenset()


def _by_own_words(case: Case, words: str) -> PatientTerm | None:
    wanted = words.strip(" .\"'“”").casefold()
    names = ((term, (term.id, term.name, term.words)) for term in case.terms)
    return next((term for term, own in names if wanted and wanted in map(str.casefold, own)), None)


def _merged(older: list[PatientTerm], newer: list[PatientTerm]) -> list[PatientTerm]:
    terms = list({term.id: term for term in [*older, *newer]}.values())
    if len(terms) > MAX_TERMS:
        raise CaseError(f"A case may have at most {MAX_TERMS} terms.")
    return terms


def _edited(case: Case, terms: list[PatientTerm], notices: list[str]) -> Case:
    return case.model_copy(update={"terms": terms, "notices": notices})
