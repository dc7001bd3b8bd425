"""The inputs of an equation or a model file: what each is, in which unit, and if it is missing."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from models_py.base.errors import WardhouseError, argument, unknown_name
from models_py.base.privacy import count_patients, may_describe
from models_py.base.quoting import literal
from models_py.base.settings_file import Block
from models_py.bundles.here import concepts_here
from models_py.comparison.cautions import NOTABLE_UNKNOWN_SHARE
from models_py.comparison.gaps import InputCaution, first_names
from models_py.comparison.reading import ROW_KEY
from models_py.sources.macros import source_macros
from models_py.validation.cohort import STAY_KEY, Cohort

KINDS = ("concept", "static", "attribute", "score", "feature")
NO_SCORE, KEEP = "no_score", "keep"
WITHOUT_A_UNIT = ("flag", "grade", "points", "ratio", "pH")
IN_THE_CONCEPTS_UNIT = ("last", "first", "mean", "min", "max", "sum")
# That none of a hospital's stays has a value, if it measured as often as the rest of its site.
BY_CHANCE = 1e-6
Number = Annotated[float, Field(allow_inf_nan=False)]


class Input(Block):
    concept: str | None = None
    static: str | None = None
    attribute: str | None = None
    score: str | None = None
    feature: str | None = None

    take: str = "last"
    hours: Annotated[int, Field(ge=1, le=100_000)] = 24
    unit: str | None = None
    decimals: Annotated[int, Field(ge=0, le=9)] | None = None
    recode: dict[str, Annotated[Number | str, Field(union_mode="left_to_right")]] = {}
    missing: str | None = None
    optional: bool = False  # a site or a hospital may lack it altogether
    range: tuple[Number, Number] | None = None

    @model_validator(mode="before")
    @classmethod
    def _name_of_a_feature(cls, given: object) -> object:
        return {"feature": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"Give one of {', '.join(KINDS)}")
        if not self.concept and (given := {"take", "hours", "unit"} & self.model_fields_set):
            raise ValueError(f"Only a `concept` has `{min(given)}`")
        return self


class Inputs:
    """Their values for a cohort's rows, after each one's rule for a missing value."""

    def __init__(
        self, declared: Mapping[str, Input], usual_rule: str, cohort: Cohort, origin: str
    ) -> None:
        self._cohort, self._origin = cohort, origin
        self.can_be_scored = np.ones(len(cohort.rows), dtype=bool)
        self._often_missing: dict[str, list[str]] = {}
        columns = {}
        for name, values in _stored(declared, cohort, origin):
            values = self._in_its_form(name, declared[name], values)
            rule = declared[name].missing or usual_rule
            self._check_presence(name, declared[name], values, rule)
            columns[name] = self._filled(name, values, rule)
        self.values = pd.DataFrame(columns, index=cohort.rows.index)[list(declared)]

    def cautions(self, label: str) -> Iterator[str]:
        for site, names in self._often_missing.items():
            yield InputCaution.at(
                str(site),
                f"At {site}, these inputs of {label} are missing in over "
                f"{NOTABLE_UNKNOWN_SHARE:.0%} of the rows, where its rule for that applies: "
                f"{first_names(names)}.",
            )

    def _in_its_form(self, name: str, declared: Input, values: pd.Series) -> pd.Series:
        if declared.recode:
            codes = {text.casefold(): code for text, code in declared.recode.items()}
            recoded = values.convert_dtypes().astype("str").str.casefold().map(codes)
            if (unlisted := values[values.notna() & recoded.isna()]).size:
                raise WardhouseError(
                    f"{self._origin}: `recode` of {name} lacks '{unlisted.iloc[0]}'."
                )
            has_words = any(isinstance(code, str) for code in codes.values())
            return recoded.astype("str" if has_words else float)
        if declared.concept:
            values = _converted(as_written(values), declared, self._cohort, self._origin)
        return values if declared.decimals is None else as_written(values).round(declared.decimals)

    def _check_presence(self, name: str, declared: Input, values: pd.Series, rule: str) -> None:
        """What is not recorded at all is not normal, whatever the rule for one patient's gap."""
        cohort, rows = self._cohort, self._cohort.rows
        may_be_absent = cohort.options.allow_missing or declared.optional
        for site, is_missing in values.isna().groupby(rows["site"]):
            has_enough = may_describe(count_patients(rows["patient"][is_missing.index].to_numpy()))
            is_stored_gap = declared.feature and rule == KEEP and values.notna().any()
            if is_missing.all() and not (may_be_absent or is_stored_gap):
                raise WardhouseError(
                    f"{self._origin}: site '{site}' has no value of the input {name}. Map it, "
                    f"leave the site out with {argument('sites')}, or add "
                    f"{argument('allow_missing', True)} to treat it as never measured."
                )
            if is_missing.mean() > NOTABLE_UNKNOWN_SHARE and rule != NO_SCORE and has_enough:
                self._often_missing.setdefault(str(site), []).append(name)
        if declared.concept and not may_be_absent:
            self.can_be_scored &= ~_is_at_unreporting_hospital(values, cohort)

    def _filled(self, name: str, values: pd.Series, rule: str) -> pd.Series:
        if rule == NO_SCORE:
            self.can_be_scored &= values.notna().to_numpy()
        if rule in (NO_SCORE, KEEP):
            return values
        if not pd.api.types.is_numeric_dtype(values):
            return values.astype("str").fillna(rule)
        try:
            return values.fillna(float(rule))
        except ValueError:
            raise WardhouseError(
                f"{self._origin}: `missing` of {name} is '{rule}'. Give a number, {KEEP} or "
                f"{NO_SCORE}."
            ) from None


def as_written(values: pd.Series) -> pd.Series:
    """A float32 of 0.7 is a little under 0.7, and would fall in the band below."""
    if values.dtype != "float32":
        return values.astype(float)
    level, levels = pd.factorize(values, use_na_sentinel=False)
    return pd.Series(levels.to_numpy().astype(str).astype(float)[level], values.index)


def _stored(
    declared: Mapping[str, Input], cohort: Cohort, origin: str
) -> Iterator[tuple[str, pd.Series]]:
    """By name. The concepts that share a window are swept together."""
    moments = cohort.rows[ROW_KEY]
    features = {name: it.feature for name, it in declared.items() if it.feature}
    stored = cohort.features(list(dict.fromkeys(features.values()))) if features else pd.DataFrame()
    yield from ((name, stored[feature]) for name, feature in features.items())
    for name, it in declared.items():
        for kind in ("static", "attribute", "score"):
            if chosen := getattr(it, kind):
                known = cohort.warehouse.features_at(moments, [], **{f"{kind}s": [chosen]})
                yield name, known.iloc[:, -1]
    for hours in {it.hours for it in declared.values() if it.concept}:
        window = {name: it for name, it in declared.items() if it.concept and it.hours == hours}
        concepts = sorted({str(it.concept) for it in window.values()})
        known = cohort.warehouse.features_at(
            moments, concepts, hours, ["last", "first", "mean", "min", "max", "count"]
        )
        for name, it in window.items():
            takes = {
                column.split("_")[-2]: column
                for column in known.columns.difference(ROW_KEY)
                if column.rsplit("_", 2)[0] == it.concept
            }
            if it.take not in takes:
                error = unknown_name(f"`take` of {it.concept}", it.take, takes)
                raise WardhouseError(f"{origin}: {error}")
            yield name, known[takes[it.take]]


def _converted(values: pd.Series, declared: Input, cohort: Cohort, origin: str) -> pd.Series:
    """From the warehouse's unit to the paper's."""
    concept = concepts_here(cohort.warehouse)[str(declared.concept)]
    if declared.take not in IN_THE_CONCEPTS_UNIT or declared.unit == concept.unit:
        return values
    if declared.unit is None:
        if concept.unit in WITHOUT_A_UNIT:
            return values
        raise WardhouseError(
            f"{origin}: give the `unit` in which the model takes {concept.name}. "
            f"The warehouse's is {concept.unit}."
        )
    rules = cohort.warehouse.sql(f"""
        select
            split_part(spellings, '|', 1) as usual,
            {source_macros().unit_spelling(literal(declared.unit))}
                in string_split(spellings, '|') as is_asked,
            coalesce(divide, 1) / coalesce(multiply, 1) as factor,
            coalesce(add, 0) as added
        from seeds.units
        where to_unit = {literal(concept.unit)} and spellings is not null
            and coalesce(concept = {literal(concept.name)}, true)
            and per_kg is not true and times_kg is not true
        order by concept nulls last""")
    if (asked := rules[rules["is_asked"]]).empty:
        error = unknown_name(
            f"unit of {concept.name}", declared.unit, {concept.unit, *rules["usual"]}
        )
        raise WardhouseError(f"{origin}: {error}")
    return (values * asked["factor"].iloc[0] - asked["added"].iloc[0]).round(10)


def _is_at_unreporting_hospital(values: pd.Series, cohort: Cohort) -> np.ndarray:
    rows = cohort.rows[STAY_KEY].assign(hospital=cohort.hospitals, has_value=values.notna())
    has_value = rows.groupby([*STAY_KEY, "hospital"])["has_value"].max().astype(float)
    hospitals = has_value.groupby(["site", "hospital"]).agg(["mean", "size"])
    usual = hospitals.index.get_level_values("site").map(has_value.groupby("site").mean().to_dict())
    chance = (1 - usual.to_numpy(float)) ** hospitals["size"]
    unreporting = hospitals.index[(hospitals["mean"] == 0) & (chance < BY_CHANCE)]
    return pd.MultiIndex.from_frame(rows[["site", "hospital"]]).isin(unreporting)
