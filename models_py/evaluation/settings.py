"""What the user chose, and the fixed rules of a run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import inf
from typing import Any

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.registry import ANALYSES, MODELS, STRATEGIES
from models_py.comparison.typed import typed, typed_models

# Both count patients, with the outcome and without it, so one long stay cannot meet them alone.
FEWEST_TO_SCORE = 5
FEWEST_FOR_PRECISION = 100

RESAMPLES = 1000
WARD_PATIENTS = 20  # in the nurse assignment, as in the complexity study
SEED_LIMIT = 2**31  # EBM takes a signed 32-bit seed

# --site-by, and its column of core.stays.
SITE_COLUMNS = {"hospital": "hospital_id", "region": "region", "unit_type": "unit_type"}
CHOICES = {
    "site_by": (*SITE_COLUMNS, "hospital_id"),
    "impute": ("median", "knn"),
    "select": ("top", "backward"),
    "tune": ("grid", "random"),
    "recalibration": ("logistic", "isotonic"),
}
THRESHOLD_RULE = re.compile(r"(youden|f1)|(specificity|sensitivity|risk)=(0?\.0*[1-9]\d*)")


@dataclass(frozen=True)
class Settings:
    """With the warehouse's contents, these decide every number of a run.

    Each is the command's option of the same name. None leaves a step out, or to the model.
    """

    task: str
    # Names, or each name with the settings that differ from its defaults.
    models: Sequence[str] | Mapping[str, Mapping[str, Any]] = ("logistic", "ebm", "xgboost")
    strategies: Sequence[str] = ("local", "external", "pooled", "leave_one_out")
    sites: Sequence[str] | None = None
    seed: int = 0
    folds: int = 5
    holdout: bool = False
    repeats: int = 1
    five_by_five: bool = False
    test_from_year: int | None = None
    site_by: str | None = None
    training_rows: int | None = None
    impute: str | None = None
    indicators: bool | None = None
    scale: bool | None = None
    trim: float | None = None
    max_missing: float | None = None
    select: str | None = None
    top_features: int = 20
    max_correlation: float | None = None
    tune: str | None = None
    trials: int = 20
    penalty_weights: Mapping[str, float] = field(default_factory=dict)
    recalibration: str = "logistic"
    threshold: str | None = None
    net_benefit_at: Sequence[float] = (0.05, 0.1, 0.2)
    answer: bool = True
    analyses: Sequence[str] = ()
    curve_sizes: Sequence[int] = (100, 250, 500, 1000, 2000, 4000, 8000, 16000)
    curve_repeats: int = 3
    curve_sites: Sequence[str] = ()
    curve_external_patients: int = 20_000
    hull_features: Sequence[str] = ()
    missing_draws: int = 10
    subgroups: Sequence[str] = ()
    trend_hours: int = 120
    survival_specificity: float = 0.99
    nurses: Sequence[int] = (3, 5, 7)
    wards: int = 30
    acuity_model: str | None = None
    # Your own scikit-learn classifiers by name, run after `models`.
    estimators: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for each in fields(self):
            name, given = each.name, getattr(self, each.name)
            value = typed_models(given) if name == "models" else typed(name, each.type, given)
            object.__setattr__(self, name, value)
        lists = {"models": self.model_names, "strategies": self.strategies, "sites": self.sites}
        for option, names in lists.items():
            if names is not None and (not names or len(set(names)) < len(names)):
                raise WardhouseError(f"--{option} needs one or more names, each given once.")
        MODELS.require(self.models)
        STRATEGIES.require(self.strategies)
        ANALYSES.require(self.analyses)
        for option, choices in CHOICES.items():
            if (chosen := getattr(self, option)) not in (None, *choices):
                raise unknown_name(f"--{option.replace('_', '-')}", chosen, choices)
        for problem, is_met in self._rules().items():
            if not is_met:
                raise WardhouseError(problem)

    def _rules(self) -> dict[str, bool]:
        def within(value: float | None, low: float, high: float) -> bool:
            return value is None or low < value < high

        by_period = self.test_from_year is not None
        return {
            "--folds must be 2 or more.": self.folds >= 2,
            f"--seed must be between 0 and {SEED_LIMIT - 1}.": 0 <= self.seed < SEED_LIMIT,
            "--repeats must be 1 or more.": self.repeats >= 1,
            "--curve-sizes takes two or more numbers of patients, each 20 or more.": (
                len(set(self.curve_sizes)) >= 2 and min(self.curve_sizes) >= 20
            ),
            "--curve-repeats must be 1 or more.": self.curve_repeats >= 1,
            "--curve-external-patients must be 20 or more.": self.curve_external_patients >= 20,
            "--training-rows must be 100 or more.": within(self.training_rows, 99, inf),
            "--trials must be 1 or more.": self.trials >= 1,
            "--penalty-weights takes site-robust strategies of this run, each with a weight from 0 "
            "to a million, as in coral=1,vrex=10.": all(
                name in self.strategies and hasattr(STRATEGIES[name], "METHOD") and 0 <= each <= 1e6
                for name, each in self.penalty_weights.items()
            ),
            "--top-features must be 1 or more.": self.top_features >= 1,
            "Choose one of --holdout, --five-by-five and --test-from-year.": (
                self.holdout + self.five_by_five + by_period <= 1
            ),
            "--five-by-five and --test-from-year fix the split: leave out --repeats and --folds.": (
                not (self.five_by_five or by_period) or (self.repeats, self.folds) == (1, 5)
            ),
            "--trim is a percentage above 0 and below 50.": within(self.trim, 0, 50),
            "--max-missing is a share from 0 to below 1.": 0 <= (self.max_missing or 0) < 1,
            "--max-correlation is between 0 and 1.": within(self.max_correlation, 0, 1),
            "--net-benefit-at takes risks between 0 and 1.": all(
                within(risk, 0, 1) for risk in self.net_benefit_at
            ),
            "--hull-features takes two or three different features.": (
                len(self.hull_features) == len(set(self.hull_features)) in (0, 2, 3)
            ),
            "--missing-draws must be 1 or more.": self.missing_draws >= 1,
            "--trend-hours is from 1 to 720.": 1 <= self.trend_hours <= 720,
            "--survival-specificity is between 0.001 and 0.99999.": (
                within(self.survival_specificity, 0.001, 0.99999)
            ),
            f"--nurses takes different numbers from 2 to {WARD_PATIENTS}.": (
                0 < len(self.nurses) == len(set(self.nurses) & set(range(2, WARD_PATIENTS + 1)))
            ),
            "--wards must be 5 or more.": self.wards >= 5,
            "--acuity-model must be one of --models.": (
                self.acuity_model in (None, *self.model_names)
            ),
            "--impute knn compares scaled values: leave out --no-scale.": (
                self.impute != "knn" or self.scale is not False
            ),
            "--threshold is youden, f1, or specificity, sensitivity or risk with a share, "
            "as in specificity=0.9.": (
                self.threshold is None or bool(THRESHOLD_RULE.fullmatch(self.threshold))
            ),
        }

    @property
    def model_names(self) -> list[str]:
        return [*self.models, *self.estimators]

    @property
    def model_settings(self) -> dict[str, Mapping[str, Any]]:
        """By model, for those that were given any."""
        given = self.models if isinstance(self.models, Mapping) else {}
        return {name: own for name, own in given.items() if own}

    @property
    def cross_fits(self) -> bool:
        """Whether every row is tested, each fold by its own model."""
        return not self.holdout and not self.five_by_five and self.test_from_year is None

    @property
    def threshold_rule(self) -> tuple[str, float]:
        rule, _, target = (self.threshold or "").partition("=")
        return rule, float(target or "nan")

    def record(self) -> dict:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return values | {
            "models": list(self.models),
            "model_settings": self.model_settings,
            "estimators": {name: repr(each) for name, each in self.estimators.items()},
        }
