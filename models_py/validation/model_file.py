"""Another library's model, with its inputs bound to what the warehouse holds."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import expit

from models_py.base.errors import WardhouseError
from models_py.base.settings_file import read_settings
from models_py.comparison.gaps import first_names
from models_py.comparison.given import GivenModel
from models_py.learning.rows import ROWS_AT_ONCE
from models_py.validation.cohort import MAY_HAVE_LEARNT, Cohort, Scores, checked
from models_py.validation.equation import Described
from models_py.validation.expectations import category_cautions, range_cautions
from models_py.validation.inputs import Input, Inputs
from models_py.validation.predictors import load_predictor, predictor_of
from models_py.validation.predictors.predictor import Expected, Predictor

BINDINGS = (".yml", ".yaml")


class Binding(Described):
    file: str | None = None  # the model's, from this file's folder
    inputs: dict[str, Input] = Field(default={}, max_length=10_000)
    missing: Literal["no_score", "keep"] = "keep"
    output: Literal["risk", "log_odds", "points"] = "risk"


def scores_from_model_file(path: Path, cohort: Cohort) -> Scores:
    """`path` is a binding that names its model, or a model, whose binding has the same stem."""
    beside = (path.with_suffix(suffix) for suffix in BINDINGS)
    bound_in = path if path.suffix in BINDINGS else next(filter(Path.exists, beside), None)
    binding = read_settings(bound_in, Binding) if bound_in else Binding()
    if bound_in == path and not binding.file:
        raise WardhouseError(f"{path} needs a `file`: that of the model whose inputs it binds.")
    predictor = load_predictor(path.parent / str(binding.file) if bound_in == path else path)
    remedy = f"List them in {bound_in or path.with_suffix(BINDINGS[0])}, under `inputs`."
    scores = _scores(path.stem, predictor, binding, cohort, str(path), remedy)
    return replace(scores, reference={"model": str(path.resolve())})


def scores_from_estimator(
    name: str, estimator: Any, inputs: Sequence[str] | None, cohort: Cohort
) -> Scores:
    predictor = predictor_of(estimator)
    names = () if predictor.names else inputs or ()
    binding = Binding(inputs={name: Input(feature=name) for name in names})
    return _scores(
        name, predictor, binding, cohort, f"The model {name}", "List its features in `inputs`."
    )


def _scores(
    name: str, predictor: Predictor, binding: Binding, cohort: Cohort, origin: str, remedy: str
) -> Scores:
    label = binding.name or name
    declared = _in_models_order(predictor, binding, cohort, origin, remedy)
    inputs = Inputs(declared, binding.missing, cohort, origin)
    text = inputs.values.select_dtypes(exclude=["number", "bool"]).columns
    listed = [inputs.values.columns[at] for at, known in predictor.categories.items() if known]
    if len(text := text.difference(listed)) and not predictor.takes_text:
        raise WardhouseError(
            f"{origin} takes numbers, and {text[0]} is text. Number its values with `recode`."
        )
    on_categories = list(category_cautions(label, inputs.values, predictor.categories, cohort))
    values = np.full(len(cohort.rows), np.nan)
    scored = np.flatnonzero(inputs.can_be_scored)
    for start in range(0, len(scored), ROWS_AT_ONCE):
        part = scored[start : start + ROWS_AT_ONCE]
        values[part] = _predicted(predictor, inputs.values.iloc[part], binding, origin)
    if binding.output == "log_odds":
        if len(scored) and not ((values < 0) | (values > 1)).any():
            raise WardhouseError(
                f"{origin} gives only values from 0 to 1: risks, not log-odds. Remove `output`."
            )
        values = expit(values)
    is_points = binding.output == "points"

    description = (
        f"A fitted {predictor.kind} of {len(declared)} inputs, used as it is. {binding.source}"
    )
    stated = {at: Expected(*it.range) for at, it in enumerate(declared.values()) if it.range}
    cautions = [
        *(binding.cautions(label, cohort)),
        *([] if binding.learnt_from else [MAY_HAVE_LEARNT.format(label)]),
        *inputs.cautions(label),
        *on_categories,
        *range_cautions(label, inputs.values, {**predictor.expected, **stated}, cohort),
    ]
    model = GivenModel(label=label, description=description.strip(), is_points=is_points)
    return Scores(name, model, checked(values, is_points, origin, cohort.rows), None, cautions)


def _in_models_order(
    predictor: Predictor, binding: Binding, cohort: Cohort, origin: str, remedy: str
) -> dict[str, Input]:
    """An input that is not listed is the task's feature of the same name."""
    if predictor.names is None:
        if not binding.inputs:
            raise WardhouseError(f"{origin} does not name its inputs. {remedy} Keep their order.")
        return binding.inputs
    if unused := [name for name in binding.inputs if name not in predictor.names]:
        raise WardhouseError(
            f"{origin} has no input {unused[0]}. Its inputs are {first_names(predictor.names)}."
        )
    known = {*binding.inputs, *cohort.feature_names}
    if unbound := [name for name in predictor.names if name not in known]:
        raise WardhouseError(
            f"{origin} needs inputs that {cohort.task} has no features for: "
            f"{first_names(unbound)}. {remedy}"
        )
    return {name: binding.inputs.get(name) or Input(feature=name) for name in predictor.names}


def _predicted(
    predictor: Predictor, inputs: pd.DataFrame, binding: Binding, origin: str
) -> np.ndarray:
    gaps = [str(name) for name in inputs.columns[inputs.isna().any()]]
    hint = f" These inputs have missing values: {first_names(gaps)}. See `missing`." if gaps else ""
    try:
        output = np.asarray(predictor.predict(inputs), dtype=float).reshape(len(inputs), -1)
    except WardhouseError as error:
        raise WardhouseError(f"{origin}: {error}") from None
    except Exception as error:  # any library's error
        cause = (str(error).strip().splitlines() or [""])[0][:300].rstrip(".")
        hint = hint if re.search(r"(?i)\b(nan|na|null|missing)\b", cause) else ""
        raise WardhouseError(f"{origin} failed on its inputs: {cause}.{hint}") from None
    if output.shape[1] > 2:
        raise WardhouseError(f"{origin} gives {output.shape[1]} values a row, and not one risk.")
    if np.isnan(output).any():
        raise WardhouseError(f"{origin} gives no value for some rows.{hint}")
    if output.shape[1] == 1 or np.allclose(output.sum(axis=1), 1, atol=1e-3):
        return output[:, -1]
    if binding.output != "log_odds":
        raise WardhouseError(
            f"{origin} gives two values a row that do not add up to 1. If they are a network's "
            "logits, bind it with `output: log_odds`."
        )
    return output[:, 1] - output[:, 0]
