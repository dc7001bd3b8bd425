"""The concepts and the words for them."""

import re
import unicodedata
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from models_py.base.seeds import seed

HERE = Path(__file__).parent
# Shorter words are abbreviations, in which every letter counts.
SHORTEST_FOLDED_WORD = 6
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "œ": "oe", "'": "", "\u2019": ""})
_SPELLINGS = [("[ao]e", "e"), ("ph", "f"), ("th", "t"), ("y", "i"), ("[cz]", "k")]
_SPELLINGS += [(r"([a-z])\1", r"\1"), ("e?s?$", "")]

Words = tuple[str, ...]


class ShippedConcept(NamedTuple):
    name: str
    kind: str
    scale: str
    category: str
    unit: str
    loinc: str
    typical: tuple[float, float] | None


@cache
def concepts() -> dict[str, ShippedConcept]:
    return {row["concept"]: _concept(row) for row in seed("concepts")}


def _concept(row: dict[str, str]) -> ShippedConcept:
    low, high = row["typical_low"], row["typical_high"]
    return ShippedConcept(
        name=row["concept"],
        typical=(float(low), float(high)) if low else None,
        **{key: row[key] for key in ("kind", "scale", "category", "unit", "loinc")},
    )


@cache
def word_lists(name: str = "words") -> dict[str, Any]:
    return yaml.load((HERE / f"{name}.yml").read_bytes(), yaml.BaseLoader)


@cache
def _fold(word: str) -> str:
    """One spelling for creatinine, Kreatinin and créatinine."""
    if len(word) >= SHORTEST_FOLDED_WORD:
        for pattern, replacement in _SPELLINGS:
            word = re.sub(pattern, replacement, word)
    return word


def _split(text: str) -> list[str]:
    lower = unicodedata.normalize("NFKC", text).casefold().translate(_UMLAUTS)
    accents_apart = unicodedata.normalize("NFD", lower)
    plain = "".join(filterfalse(unicodedata.combining, accents_apart))
    return re.findall(r"[^\W_]+", plain)


@cache
def _same_words() -> dict[str, str]:
    return {
        _fold(other): _fold(word)
        for word, others in word_lists()["same"].items()
        for other in _split(others)
    }


def words(text: str) -> Words:
    """The words of a name, each in the one form that is compared."""
    return tuple(_same_words().get(folded, folded) for folded in map(_fold, _split(text)))


def readings(text: str) -> list[Words]:
    """A name's words as written and, if that differs, with HeartRate read as two."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return list(dict.fromkeys([words(text), words(apart)]))


def joined(name: Words) -> str:
    """The same for `heart rate` and `heartrate`."""
    return _fold("".join(name))
