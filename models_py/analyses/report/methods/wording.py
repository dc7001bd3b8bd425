"""The headings of the methods, and how their sentences are put together."""

from collections.abc import Iterable
from enum import Enum


class Topic(Enum):
    DATA = "Design and data"
    PARTICIPANTS = "Participants"
    OUTCOME = "Outcome"
    PREDICTORS = "Predictors"
    PREPARATION = "Missing data and preprocessing"
    MODELS = "Models"
    TRAINING = "Training across sites"
    VALIDATION = "Validation"
    IMBALANCE = "Class imbalance"
    OUTPUT = "Model output"
    PERFORMANCE = "Performance"
    FAIRNESS = "Fairness"
    SOFTWARE = "Software"


Paragraphs = dict[Topic, list[str]]


def paragraph(*sentences: object) -> str:
    """Those that are text, so that one can be written as `applies and "..."`."""
    return " ".join(text for text in sentences if text and isinstance(text, str))


def listed(names: Iterable[str], separator: str = ", ") -> str:
    *first, last = list(names) or [""]
    return f"{separator.join(first)} and {last}" if first else last


def within_sentence(text: str) -> str:
    """Without its capital and full stop. An abbreviation, such as ICU or pH, stays as it is."""
    first, space, rest = text.removesuffix(".").partition(" ")
    return (first.lower() if first[1:].islower() and first.isalpha() else first) + space + rest
