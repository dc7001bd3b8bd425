"""Keep counts of 1 to 9 out of a report, whether printed or found by subtraction."""

from collections.abc import Sequence

SMALLEST_SHOWN = 10
WITHHELD = "withheld"
# A site takes part in a federation only with so many.
FEWEST_PATIENTS = SMALLEST_SHOWN
TOO_SMALL = f"fewer than {FEWEST_PATIENTS} training patients with the outcome, or without it"


def is_small(count: int) -> bool:
    return 0 < count < SMALLEST_SHOWN


def show_nested(counts: Sequence[int], smallest: int = SMALLEST_SHOWN) -> list[str]:
    """Counts of groups that lie within one another, as text. Earlier counts take precedence.

    One is withheld if it is within 9 of another that is shown. Subtraction then gives 0 or 10
    and more, and a reader sees small steps merged into their neighbours.
    """
    shown = {0}
    texts = []
    for count in counts:
        if 0 < count < smallest:
            texts.append(f"<{smallest}")
        elif any(is_small(abs(count - other)) for other in shown):
            texts.append(WITHHELD)
        else:
            shown.add(count)
            texts.append(f"{count:,}")
    return texts
