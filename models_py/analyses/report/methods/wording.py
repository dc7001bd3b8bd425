"""The headings of the methods, and how their sentences are put together."""

from enum import Enum


class Topic(Enum):
    DATA = "Design and data"
    PARTICIPANTS = "Participants"
    OUTCOME = "Outcome"
    PREDICTORS = "Predictors"
    PREPARATION = "Missing data and preprocessing"
    MODELS = "Models"
    TRAINING = "Training"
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


def within_sentence(text: str) -> str:
    """Without its capital and full stop. A name, such as ICU, pH or Glasgow Coma Scale, stays."""
    first, space, rest = text.removesuffix(".").partition(" ")
    is_plain = first.replace("-", "").isalpha() and first[1:] == first[1:].lower()
    starts_a_name = rest.partition(" ")[0].isalpha() and rest[:2].istitle() and rest[1:2].islower()
    return (first.lower() if is_plain and not starts_a_name else first) + space + rest
