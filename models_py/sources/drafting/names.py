"""Which concepts a column's or a code's name may stand for."""

import difflib
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from models_py.base.seeds import read_rows
from models_py.sources.drafting.vocabulary import (
    HERE,
    Words,
    concepts,
    joined,
    readings,
    word_lists,
    words,
)

LANGUAGES = ("english", "german", "dutch", "french")
LOINC_CODE = re.compile(r"(?<![\w-])\d{3,6}-\d(?![\w-])")
# Letters in a name, below which it counts only as a whole: the K of "vitamin K" is not potassium.
SHORTEST_PARTIAL_MATCH = 3
SHORTEST_MISSPELLING = 7
MISSPELLING_SIMILARITY = 0.88
LONGEST_NAME = 200
_DOSE = re.compile(r"\d+(mg|g|mcg|ug|ml|ie|iu)?|mg|g|mcg|ug|ml|ie|iu")


class Match(NamedTuple):
    concept: str
    doubt: str = ""  # empty for a sure match


class _Name(NamedTuple):
    concept: str
    words: Words
    is_ambiguous: bool
    only_whole: bool


class _Fit(NamedTuple):
    unexplained: int
    is_ambiguous: bool
    explained: int
    match: Match

    def rank(self) -> tuple[int, bool, int]:
        return self.unexplained, self.is_ambiguous, -self.explained


@cache
def _names() -> dict[str, list[_Name]]:
    """Each name under its first word and under all its words joined."""
    index = defaultdict(list)
    for row in read_rows(HERE / "names.csv"):
        for text in filter(None, "|".join(row[language] for language in LANGUAGES).split("|")):
            only_whole = text.startswith("!") or len(text.lstrip("?")) < SHORTEST_PARTIAL_MATCH
            name = _Name(
                concept=row["concept"],
                words=words(text),
                is_ambiguous=text.startswith("?"),
                only_whole=only_whole,
            )
            for key in {name.words[0], joined(name.words), joined(words(text.replace(" ", "")))}:
                index[key].append(name)
    return dict(index)


@cache
def _loinc_concepts() -> dict[str, str]:
    return {
        code: row["concept"]
        for row in read_rows(HERE / "names.csv")
        for code in [concepts()[row["concept"]].loinc, *row["more_loinc"].split("|")]
        if code
    }


@cache
def _neutral_words(concept: str) -> frozenset[str]:
    scopes = {"any", concept, concepts()[concept].category}
    groups = [group for group in word_lists()["neutral"] if scopes & {*group["for"].split()}]
    return frozenset(word for group in groups for word in words(group["words"]))


@cache
def _veto_words() -> frozenset[str]:
    return frozenset(words(word_lists()["veto"]))


def match_name(label: str, kind: str | None = None) -> list[Match]:
    """The concepts that fit equally well, among measurements, treatments or both."""
    label = label[:LONGEST_NAME]
    if codes := [code for code in LOINC_CODE.findall(label) if code in _loinc_concepts()]:
        return _of_kind([Match(_loinc_concepts()[code]) for code in codes], kind)
    fits = [fit for reading in readings(label) for fit in _fits(reading)]
    fits = [fit for fit in fits if _of_kind([fit.match], kind)]
    if not fits:
        return _of_kind(_misspellings(words(label)), kind)
    best = min(fit.rank() for fit in fits)
    return list({fit.match.concept: fit.match for fit in fits if fit.rank() == best}.values())


def _of_kind(matches: list[Match], kind: str | None) -> list[Match]:
    return [match for match in matches if kind in (None, concepts()[match.concept].kind)]


def _fits(label: Words) -> list[_Fit]:
    """For each concept with a name in the label, how much of the label it explains."""
    names_by_concept: dict[str, list[tuple[_Name, set[str]]]] = defaultdict(list)
    for key, parts in [(joined(label), {*label}), *((word, {word}) for word in label)]:
        for name in _names().get(key, []):
            if {*name.words} <= {*label}:
                names_by_concept[name.concept].append((name, {*name.words}))
            elif key != name.words[0] or len(name.words) == 1:
                names_by_concept[name.concept].append((name, parts))
    fits = []
    for concept, names in names_by_concept.items():
        explained = set().union(*(parts for _, parts in names))
        rest = {*label} - explained - _neutral_words(concept)
        if concepts()[concept].category == "drug":
            rest = {word for word in rest if not _DOSE.fullmatch(word)}
        if rest & _veto_words() or (rest and all(name.only_whole for name, _ in names)):
            continue
        is_ambiguous = all(name.is_ambiguous for name, _ in names)
        doubt = "the name can mean something else" if is_ambiguous else ""
        doubt = "only part of the name matches" if rest else doubt
        fits.append(
            _Fit(
                unexplained=len(rest),
                is_ambiguous=is_ambiguous,
                explained=len(explained),
                match=Match(concept, doubt),
            )
        )
    return fits


def _misspellings(label: Words) -> list[Match]:
    text = joined(label)
    if len(text) < SHORTEST_MISSPELLING or {*label} & _veto_words():
        return []
    close = difflib.get_close_matches(text, _names(), n=1, cutoff=MISSPELLING_SIMILARITY)
    similar = {name.concept for key in close for name in _names()[key] if joined(name.words) == key}
    return [Match(concept, "the name is only similar") for concept in sorted(similar)]


def names_whole_urea(label: str) -> bool:
    said, lists = {*words(label)}, word_lists()
    return bool(said & {*words(lists["urea"])}) and not said & {*words(lists["nitrogen"])}
