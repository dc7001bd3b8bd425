"""The concept and unit proposed for one column or code."""

from typing import NamedTuple

from models_py.sources.drafting.names import match_name, names_whole_urea
from models_py.sources.drafting.units import UnitGuess, guess_unit, split_unit


class Proposal(NamedTuple):
    concept: str
    unit: UnitGuess
    name_doubt: str

    @property
    def doubt(self) -> str:
        """Why it is left off. Empty for a sure proposal."""
        return "; ".join(filter(None, [self.name_doubt, self.unit.doubt]))


def propose(
    label: str, median: float | None = None, unit: str | None = None, kind: str | None = None
) -> Proposal | None:
    """`unit` is what the rows state. Where concepts share a name, the values choose."""
    name, unit_in_name = split_unit(label)
    if unit_in_name == "%" and name[-1].isdigit():  # a strength, as in "glucose 5 %"
        unit_in_name = None
    stated, is_urea = unit or unit_in_name, names_whole_urea(name)
    options = [
        Proposal(match.concept, guess_unit(match.concept, median, stated, is_urea), match.doubt)
        for match in match_name(name, kind)
    ]
    options = [option for option in options if not option.unit.doubt] or options
    if len(options) > 1:
        others = " or ".join(option.concept for option in options[1:])
        return options[0]._replace(name_doubt=f"it could also be {others}")
    return options[0] if options else None
