"""Which unit a concept's values are in, from what the file states and from their median."""

import re
from typing import NamedTuple

from models_py.sources.drafting.vocabulary import concepts, word_lists
from models_py.sources.units import Conversion, all_spellings, conversions, spelling

# A stated unit is believed while the median is within this factor of the typical range.
STATED_UNIT_SLACK = 1.5
# A conversion is not proposed as sure for values this close to needing none.
UNCONVERTED_SLACK = 1.1
UREA_BY_MASS = "mg/dlurea"
UNITLESS = ("points", "ratio", "pH")
_ALSO_WORDS = ("inr", "ph", "ratio")


class UnitGuess(NamedTuple):
    unit: str | None
    doubt: str = ""
    # The unit is not what the file says, so the mapping has to overrule the file.
    overrules: bool = False


def split_unit(label: str) -> tuple[str, str | None]:
    """`Kreatinin [µmol/l]` or `weight_kg` as a name and a unit."""
    if bracketed := re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]\s*", label):
        name, unit = bracketed.groups()
        if spelling(unit) in all_spellings() or "/" in unit:
            return name, unit.strip()
    for gap in re.finditer(r"[ _,]+", label):
        unit = label[gap.end() :].replace("_", "/")
        # A lone letter is rather part of the name, as in "GCS M"; so is the INR of "PT INR".
        is_word = (len(unit) == 1 and unit not in "%CFcf") or spelling(unit) in _ALSO_WORDS
        if gap.start() and not is_word and spelling(unit) in all_spellings():
            return label[: gap.start()], unit
    return label, None


def guess_unit(concept: str, median: float | None, stated: str | None, is_urea: bool) -> UnitGuess:
    about = concepts()[concept]
    if about.typical is None:
        if about.kind == "treatment":
            return UnitGuess(None)
        return UnitGuess(None, "its values must be recoded to the concept's scale")
    options = conversions(concept, about.unit)
    if concept == "bun":
        allowed = ("mmol/l", UREA_BY_MASS) if is_urea else options.keys() - {UREA_BY_MASS}
        options = {unit: options[unit] for unit in options if unit in allowed}

    def fits(conversion: Conversion, slack: float = 1) -> bool:
        assert about.typical and median is not None
        low, high = about.typical
        value = (median + conversion.add) * conversion.factor
        # The slack widens the range downwards too where its lower end is negative.
        return conversion.needs_weight or min(low / slack, low * slack) <= value <= high * slack

    if stated:
        overrules = concept == "bun" and is_urea and spelling(stated) == "mg/dl"
        unit = UREA_BY_MASS if overrules else stated
        if spelling(unit) in options and (
            median is None or fits(options[spelling(unit)], STATED_UNIT_SLACK)
        ):
            return UnitGuess(unit, overrules=overrules)
    if median is None:
        return UnitGuess(None, f"{stated} is not one of its units" if stated else "no numbers")

    fitting: dict[Conversion, str] = {}
    rare = [
        options.get(unit)
        for unit, exceptions in word_lists()["never_guessed"].items()
        if concept not in exceptions.split() and unit != spelling(about.unit)
    ]
    for unit, conversion in options.items():
        if fits(conversion) and not conversion.needs_weight and conversion not in rare:
            fitting.setdefault(conversion, about.unit if conversion == Conversion() else unit)
    units = list(fitting.values())
    best = fitting.get(Conversion(), units[0] if units else None)
    values = f"the median {median:g} fits {' or '.join(units) or 'no known unit'}"
    if stated and about.kind == "treatment":
        return UnitGuess(None, f"its values in {stated} are not a usual dose in {about.unit}")
    if stated and best and about.unit in UNITLESS and spelling(stated) not in all_spellings():
        return UnitGuess(best, overrules=True)
    if stated:
        return UnitGuess(best, f"the file says {stated}, but {values}", overrules=bool(best))
    if about.kind == "treatment" or concept in word_lists()["need_a_stated_unit"].split():
        return UnitGuess(best, "no unit is stated, and its values cannot settle one")
    if len(units) != 1:
        return UnitGuess(best, values)
    if (
        best != about.unit
        and Conversion() in options.values()
        and fits(Conversion(), UNCONVERTED_SLACK)
    ):
        return UnitGuess(best, f"{values}, and nearly {about.unit}")
    return UnitGuess(best)
