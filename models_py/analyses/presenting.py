"""What sections have in common: a finding in words, narrow tables and a folded method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil
from typing import TypeVar

import pandas as pd

from models_py.analyses.report.blocks import Block, Section, Table
from models_py.analyses.report.drawing import as_percent
from models_py.base.wording import listed
from models_py.comparison.gaps import MOST_NAMES, first_names
from models_py.comparison.thresholds import OWN_RULE
from models_py.learning.options import THRESHOLD_RULE, parsed_rule

T = TypeVar("T")


def folded(heading: str, *blocks: Block) -> list[Section]:
    """Nothing, if it would be empty."""
    return [Section(heading, blocks, is_folded=True)] if blocks else []


def method(*blocks: Block) -> Section:
    return Section("How this was measured", blocks, is_folded=True)


def some_of(names: Sequence[str]) -> str:
    """For a sentence: all of a few, or the first of many."""
    return listed(names) if len(names) <= MOST_NAMES else first_names(names)


def span(by_place: Mapping[str, float], text: Callable[[float], str]) -> str:
    """Such as "from 4% at north to 9% at south", of places such as "at north"."""
    lowest, highest = (pick(by_place, key=by_place.__getitem__) for pick in (min, max))
    low, high = text(by_place[lowest]), text(by_place[highest])
    if len(by_place) == 1:
        return f"{low} {lowest}"
    if low == high:
        return f"{low} throughout"
    if len(by_place) == 2:
        return f"{low} {lowest} and {high} {highest}"
    return f"from {low} {lowest} to {high} {highest}"


def threshold_in_words(rule: str) -> str:
    """To follow "alerts from". What is no rule of `threshold` is in words already."""
    if not THRESHOLD_RULE.fullmatch(rule):
        return "the model's own threshold" if rule == OWN_RULE else rule
    kind, value = parsed_rule(rule)
    return {
        "risk": f"a risk of {as_percent(value)}",
        "points": f"{value:g} points",
        "youden": "the threshold by Youden's index",
        "f1": "the threshold by the F1 score",
    }.get(kind, f"the threshold for {as_percent(value)} {kind}")


def narrow_table(caption: str, cells: pd.DataFrame, keys: Sequence[str], name: str = "") -> Table:
    """Those of the columns `keys` that have one value move to the caption. One always stays."""
    constant = [key for key in keys if cells[key].nunique() == 1]
    constant = constant[1:] if len(constant) == len(keys) else constant
    said = [f"{key}: {cells[key].iloc[0]}." for key in constant]
    return Table(" ".join([caption, *said]), cells.drop(columns=constant), name)


def in_parts(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """As few parts as hold them, of about one size."""
    size = ceil(len(items) / ceil(len(items) / most)) if len(items) else 1
    return (items[start : start + size] for start in range(0, len(items), size))
