"""Other libraries' fitted models, each as a function of a table of inputs. No pickle is opened."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from models_py.base.errors import WardhouseError
from models_py.base.extras import require_modules

PICKLES = (".pkl", ".pickle", ".joblib", ".sav", ".pt", ".pth", ".rds")
# Fitted trees and calibrators are arrays, for which skops will not vouch though they hold no code.
TRUSTED_IN_SKOPS = (
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
)
SCALER_DEVIATIONS = 4
FEWEST_CUTS = 3  # of a tree model on one input, to say where it expects values


class Expected(NamedTuple):
    """Where a model expects an input, and the share of rows that may still lie beyond."""

    low: float
    high: float
    share_beyond: float = 0.1


@dataclass(frozen=True)
class Predictor:
    kind: str
    names: list[str] | None  # of its inputs in order, if it knows them
    predict: Callable[[pd.DataFrame], Any]  # one value a row, or one for each outcome
    expected: Mapping[int, Expected] = field(default_factory=dict)  # by the input's place
    takes_text: bool = True


def load_predictor(path: Path) -> Predictor:
    loaders = {
        ".onnx": _onnx,
        ".skops": _skops,
        **dict.fromkeys((".json", ".ubj"), _xgboost_file),
        **dict.fromkeys((".txt", ".lgb"), _lightgbm_file),
    }
    suffix = path.suffix.lower()
    if suffix in PICKLES:
        raise WardhouseError(
            f"{path} is not opened: such a file can run any code. Ask for ONNX, skops or the "
            "library's own format, or load it yourself and use `api.validate` in Python."
        )
    if suffix not in loaders:
        raise WardhouseError(f"{path} is no model file: it ends in none of {', '.join(loaders)}.")
    try:
        return loaders[suffix](path)
    except WardhouseError:
        raise
    except Exception as error:  # any library's error
        cause = (str(error).strip().splitlines() or [""])[0][:300]
        raise WardhouseError(f"{path} cannot be read as a model: {cause}") from None


def predictor_of(model: Any) -> Predictor:
    """Of an object in memory."""
    library = type(model).__module__.partition(".")[0]
    if not hasattr(model, "predict_proba") and library in ("xgboost", "lightgbm"):
        booster = model.get_booster() if hasattr(model, "get_booster") else model
        return (
            _xgboost(booster)
            if library == "xgboost"
            else _lightgbm(getattr(model, "booster_", model))
        )
    if not hasattr(model, "predict_proba"):
        if not callable(model) or isinstance(model, type):
            raise WardhouseError(
                f"A {type(model).__name__} gives no risks. Give a fitted classifier with "
                "predict_proba, or a function from a data frame of inputs to risks."
            )
        return Predictor("function", None, model)
    try:
        classes = list(model.classes_)
    except (AttributeError, NotFittedError):
        raise WardhouseError(
            f"The {type(model).__name__} is not fitted. To train it, use `api.evaluate`."
        ) from None
    if classes != [0, 1]:
        raise WardhouseError(
            f"The model's classes are {classes}, so which is the outcome is unclear. They must be "
            "0 and 1, or give a function that returns the outcome's risk."
        )
    names = [str(name) for name in getattr(model, "feature_names_in_", ())]
    is_named = bool(names) and names[0] != "Column_0"

    def predict(inputs: pd.DataFrame) -> np.ndarray:
        if library in ("xgboost", "lightgbm"):
            inputs = _with_categories(inputs)
        return model.predict_proba(inputs if is_named else inputs.to_numpy())

    return Predictor(
        type(model).__name__, names if is_named else None, predict, _expected_by(model)
    )


def _with_categories(inputs: pd.DataFrame) -> pd.DataFrame:
    return inputs.astype(
        dict.fromkeys(inputs.select_dtypes(exclude=["number", "bool"]), "category")
    )


def _expected_by(model: Any) -> Mapping[int, Expected]:
    """From what a fitted scikit-learn model remembers of its inputs."""
    for _, step in getattr(model, "steps", [("", model)]):
        kind = type(step).__name__
        if kind == "StandardScaler" and step.mean_ is not None and step.scale_ is not None:
            reach = SCALER_DEVIATIONS * step.scale_
            return dict(enumerate(map(Expected, step.mean_ - reach, step.mean_ + reach)))
        if kind == "MinMaxScaler":
            return dict(enumerate(map(Expected, step.data_min_, step.data_max_)))
        if hasattr(step, "get_booster"):
            return _xgboost(step.get_booster()).expected
        if hasattr(step, "booster_"):
            return _lightgbm(step.booster_).expected
        trees = [
            it.tree_
            for it in np.ravel(getattr(step, "estimators_", [step]))
            if hasattr(it, "tree_")
        ]
        if trees:
            places, cuts = (
                np.concatenate([getattr(t, n) for t in trees]) for n in ("feature", "threshold")
            )
            return _between_cuts(pd.Series(cuts, places)[(places >= 0) & np.isfinite(cuts)])
        # Any other step may reorder the columns, or rescale them.
        if kind != "SimpleImputer" or np.isnan(step.statistics_.astype(float)).any():
            break
    return {}


def _between_cuts(cuts: pd.Series) -> Mapping[int, Expected]:
    """By the input's place. Both tails lie beyond the cuts, but not nearly all of the values."""
    spans = cuts.groupby(level=0).agg(["min", "max", "nunique"])
    spans = spans[spans["nunique"] >= FEWEST_CUTS]
    return {
        int(place): Expected(low, high, share_beyond=0.95)
        for place, low, high in zip(spans.index, spans["min"], spans["max"], strict=True)
    }


def _xgboost_file(path: Path) -> Predictor:
    import xgboost

    return _xgboost(xgboost.Booster(model_file=bytearray(path.read_bytes())))


def _xgboost(booster: Any) -> Predictor:
    import xgboost

    objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
    _require_risks(objective, ("binary:logistic", "reg:logistic", "multi:softprob"))
    # As its scikit-learn form does: the trees after early stopping's best are left out.
    trees = (0, int(booster.attr("best_iteration") or -1) + 1)
    names, kinds = booster.feature_names, booster.feature_types

    def predict(inputs: pd.DataFrame) -> np.ndarray:
        matrix = xgboost.DMatrix(
            inputs.to_numpy("float32"),
            feature_names=names,
            feature_types=kinds,
            enable_categorical=True,
        )
        return booster.predict(matrix, iteration_range=trees)

    places = {name: place for place, name in enumerate(names or ())}
    places |= {f"f{place}": place for place in range(booster.num_features()) if not names}
    nodes = booster.trees_to_dataframe().dropna(subset="Split")
    cuts = nodes["Split"].astype(float).set_axis(nodes["Feature"].map(places))
    return Predictor("XGBoost model", names, predict, _between_cuts(cuts), takes_text=False)


def _lightgbm_file(path: Path) -> Predictor:
    require_modules("A LightGBM model", "lightgbm")
    import lightgbm

    return _lightgbm(lightgbm.Booster(model_str=path.read_text("utf-8")))


def _lightgbm(booster: Any) -> Predictor:
    about, names = booster.dump_model(num_iteration=1), booster.feature_name()
    _require_risks(about.get("objective", "its own").split()[0], ("binary", "cross_entropy"))
    spans = {place: about["feature_infos"].get(name) for place, name in enumerate(names)}
    return Predictor(
        "LightGBM model",
        None if names[0] == "Column_0" else names,
        lambda inputs: booster.predict(_with_categories(inputs)),
        {
            place: Expected(span["min_value"], span["max_value"])
            for place, span in spans.items()
            if span and not span["values"]
        },
        takes_text=bool(booster.pandas_categorical),
    )


def _require_risks(objective: str, of_risks: tuple[str, ...]) -> None:
    if objective not in of_risks:
        raise WardhouseError(f"The model's objective is {objective}, which gives no risks.")


def _skops(path: Path) -> Predictor:
    require_modules("A skops model", "skops")
    import skops.io

    untrusted = skops.io.get_untrusted_types(file=path)
    if foreign := [name for name in untrusted if name not in TRUSTED_IN_SKOPS]:
        raise WardhouseError(
            f"{path} is not opened: it holds {', '.join(foreign[:5])}, which could run any code. "
            "If you trust it, load it yourself and use `api.validate` in Python."
        )
    return predictor_of(skops.io.load(path, trusted=untrusted))


def _onnx(path: Path) -> Predictor:
    require_modules("An ONNX model", "onnxruntime")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    # From its bytes, so that it cannot name other files to read.
    session = onnxruntime.InferenceSession(path.read_bytes(), providers=["CPUExecutionProvider"])
    slots = session.get_inputs()
    of_numbers = [
        out.name for out in session.get_outputs() if "float" in out.type or "double" in out.type
    ]
    if len(of_numbers) != 1:
        raise WardhouseError(f"{path} must have one output of risks, and has {len(of_numbers)}.")

    def tensor(slot: Any, values: pd.DataFrame) -> np.ndarray:
        kind = slot.type.removeprefix("tensor(").removesuffix(")")
        if kind.startswith("int") and values.isna().any(axis=None):
            raise ValueError(f"{slot.name} takes whole numbers, and some are missing")
        array = values.to_numpy({"float": "float32", "string": "str"}.get(kind, kind))
        return array.ravel() if len(slot.shape) == 1 else array

    def predict(inputs: pd.DataFrame) -> np.ndarray:
        parts = [inputs] if len(slots) == 1 else [inputs[[slot.name]] for slot in slots]
        feeds = {slot.name: tensor(slot, part) for slot, part in zip(slots, parts, strict=True)}
        (output,) = session.run(of_numbers, feeds)
        return pd.DataFrame(output)[1].to_numpy() if isinstance(output, list) else output

    names = [slot.name for slot in slots] if len(slots) > 1 else None
    return Predictor("ONNX model", names, predict, takes_text=bool(names))
