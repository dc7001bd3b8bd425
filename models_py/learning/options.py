"""The options of one fit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields

from models_py.base.errors import WardhouseError, argument
from models_py.base.options import Options, Rule, at_least, between, option

SEED_LIMIT = 2**31  # EBM takes a signed 32-bit seed
RECALIBRATIONS = ("logistic", "isotonic")
THRESHOLD_RULE = re.compile(
    r"youden|f1|(specificity|sensitivity|risk)=0?\.0*[1-9]\d*|points=-?\d{1,9}(\.\d+)?"
)
FIXED_RULES = ("risk", "points")  # the others are learnt from validation rows
MOST_THRESHOLDS = 8


def parsed_rule(rule: str) -> tuple[str, float]:
    kind, _, value = rule.partition("=")
    return kind, float(value or "nan")


def _rules_in(text: str | None) -> list[str]:
    return list(dict.fromkeys(text.replace(" ", "").split(","))) if text else []


def _are_rules(text: str) -> bool:
    rules = _rules_in(text)
    learnt = [rule for rule in rules if not rule.startswith(FIXED_RULES)]
    is_sound = all(map(THRESHOLD_RULE.fullmatch, rules))
    return is_sound and 0 < len(rules) <= MOST_THRESHOLDS and len(learnt) <= 1


@dataclass(frozen=True, kw_only=True)
class PreprocessingOptions(Options):
    """Preprocessing"""

    training_rows: int | None = option(
        None,
        "The most that a model learns from. Default: all, unless the task is very large.",
        rule=at_least(100),
    )
    impute: str | None = option(
        None, "Fill missing values. Default: the model's own way.", choices=("median", "knn")
    )
    indicators: bool | None = option(None, "Flag missing values.")
    scale: bool | None = option(None, "Standardise values.")
    trim: float | None = option(
        None, "Treat this percentage at each end as missing.", rule=between(0, 50)
    )
    max_missing: float | None = option(
        None,
        "Drop training rows that lack more than this share of features.",
        rule=Rule(lambda share: 0 <= share < 1, "is a share from 0 to below 1."),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.impute == "knn" and self.scale is False:
            raise WardhouseError(
                f"{argument('impute', 'knn')} compares scaled values: "
                f"leave out {argument('scale', False)}."
            )


@dataclass(frozen=True, kw_only=True)
class TuningOptions(Options):
    """Selection and tuning"""

    select: str | None = option(None, "Select features.", choices=("top", "backward"))
    top_features: int = option(
        20, "How many the top selection and the refit strategy keep.", rule=at_least(1)
    )
    max_correlation: float | None = option(
        None, "Keep one of features correlated above this.", rule=between(0, 1)
    )
    tune: str | None = option(None, "Search each model's grid.", choices=("grid", "random"))
    trials: int = option(20, "Candidates of a random search.", rule=at_least(1))
    penalty_weights: Mapping[str, float] = option(
        {},
        "By site-robust strategy, as in coral=1,vrex=10. These are not tuned.",
        rule=Rule(
            lambda weights: all(0 <= weight <= 1e6 for weight in weights.values()),
            "takes weights from 0 to a million.",
        ),
    )


@dataclass(frozen=True, kw_only=True)
class RiskOptions(Options):
    """Recalibration and alerts"""

    recalibration: str = option(
        "logistic", "For the recalibrated strategy.", choices=RECALIBRATIONS
    )
    site_intercepts: bool = option(
        True, "Give each site its own level of risk in a model that it shares, as when pooled."
    )
    threshold: str | None = option(
        None,
        "Alert at specificity=0.9, sensitivity=0.8, youden, f1, risk=0.1 or points=5. "
        "Comma-separated for several.",
        rule=Rule(
            _are_rules,
            "is youden, f1, or specificity, sensitivity or risk with a share, as in "
            f"specificity=0.9, or points=5. Up to {MOST_THRESHOLDS} may be listed, all but one of "
            "them as a risk or as points.",
        ),
    )

    @property
    def threshold_rules(self) -> list[str]:
        return _rules_in(self.threshold)

    @property
    def threshold_rule(self) -> tuple[str, float]:
        """The one that a fit sets: that which is learnt, or else the first risk."""
        of_risks = [rule for rule in map(parsed_rule, self.threshold_rules) if rule[0] != "points"]
        return min(of_risks, key=lambda rule: rule[0] == "risk", default=parsed_rule(""))


@dataclass(frozen=True, kw_only=True)
class FitOptions(RiskOptions, TuningOptions, PreprocessingOptions):
    seed: int = option(
        0,
        "Decides folds, models and intervals.",
        rule=Rule(lambda seed: 0 <= seed < SEED_LIMIT, f"must be between 0 and {SEED_LIMIT - 1}."),
    )

    def fit_options(self) -> "FitOptions":
        """Without those of a larger group, which a worker does not need."""
        return FitOptions(**{field.name: getattr(self, field.name) for field in fields(FitOptions)})
