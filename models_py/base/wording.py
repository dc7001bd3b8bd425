"""Names within a sentence."""

from collections.abc import Iterable


def listed(names: Iterable[str], joint: str = "and") -> str:
    *first, last = list(names) or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last
