"""Whether a fitted model's inputs are like those that it learnt from."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from models_py.base.errors import WardhouseError, argument
from models_py.base.privacy import count_patients, may_describe
from models_py.comparison.gaps import InputCaution, first_names
from models_py.validation.cohort import Cohort
from models_py.validation.predictors.predictor import Expected


def range_cautions(
    label: str, inputs: pd.DataFrame, expected: dict[int, Expected], cohort: Cohort
) -> Iterator[str]:
    """Another unit, or inputs in another order, would give risks that still look plausible."""
    for site, rows in inputs.groupby(cohort.rows["site"]):
        beyond = []
        for place, (low, high, share) in expected.items():
            values = rows.iloc[:, place].dropna()
            patients = count_patients(cohort.rows["patient"][values.index].to_numpy())
            if pd.api.types.is_numeric_dtype(values) and may_describe(patients):
                sides = {"lower": (values < low).mean(), "higher": (values > high).mean()}
                beyond += [f"{values.name} ({side})" for side in sides if sides[side] > share]
        if beyond:
            yield InputCaution.at(
                str(site),
                f"At {site}, inputs of {label} lie outside the range that it expects: "
                f"{first_names(beyond)}. Check their units and their order.",
            )


def category_cautions(
    label: str, inputs: pd.DataFrame, categories: Mapping[int, Sequence], cohort: Cohort
) -> Iterator[str]:
    """Most models take a category that they never saw as none, and say nothing."""
    for place, known in categories.items():
        column = inputs.iloc[:, place].dropna()
        if not known:
            yield (
                f"{label} has not kept the categories of {column.name}, so its values are given as "
                "their codes. They must count from 0, in the order of training: see `recode`."
            )
            continue
        for site, values in column.groupby(cohort.rows["site"]):
            unseen = values[~values.isin(known)]
            if unseen.empty:
                continue
            if not cohort.options.allow_missing:
                _refuse_other_spellings(label, str(site), unseen, known, len(unseen) == len(values))
            if may_describe(count_patients(cohort.rows["patient"][unseen.index].to_numpy())):
                text = f"At {site}, {column.name} has categories that {label} never saw."
                yield InputCaution.at(str(site), text)


def _refuse_other_spellings(
    label: str, site: str, unseen: pd.Series, known: Sequence, is_all: bool
) -> None:
    spellings = {str(level).strip().casefold() for level in known}
    respelt = [it for it in unseen.unique() if str(it).strip().casefold() in spellings]
    if respelt or is_all:
        raise WardhouseError(
            f"At site '{site}', {unseen.name} holds '{[*respelt, unseen.iloc[0]][0]}', and {label} "
            f"knows {first_names([repr(level) for level in known])}. Give its values as in "
            f"training, with `recode`, or add {argument('allow_missing', True)} if they are new."
        )
