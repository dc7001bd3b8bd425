"""The options of the analyses: a group for each that has any."""

from collections.abc import Sequence
from dataclasses import dataclass

from models_py.analyses.registry import ANALYSES
from models_py.base.errors import WardhouseError, argument
from models_py.base.options import Options, Rule, at_least, between, is_distinct, option
from models_py.comparison.options import OR_OWN, ComparisonOptions

WARD_PATIENTS = 20  # in the nurse assignment, as in the complexity study
FEWEST_ON_A_CURVE = 20
FEWEST_REFITS = 5  # of each model in `instability`, however long they take


@dataclass(frozen=True, kw_only=True)
class CurveOptions(Options):
    """The learning_curve analysis"""

    curve_sizes: Sequence[int] = option(
        (100, 250, 500, 1000, 2000, 4000, 8000, 16000),
        "Numbers of local patients.",
        rule=Rule(
            lambda sizes: len(set(sizes)) >= 2 and min(sizes) >= FEWEST_ON_A_CURVE,
            f"takes two or more numbers of patients, each {FEWEST_ON_A_CURVE} or more.",
        ),
    )
    curve_repeats: int = option(3, "Samples of each size.", rule=at_least(1))
    curve_sites: Sequence[str] = option((), "Sites to draw curves for. Default: the 12 largest.")
    curve_external_patients: int = option(
        20_000, "The most external patients that a curve adds.", rule=at_least(FEWEST_ON_A_CURVE)
    )


@dataclass(frozen=True, kw_only=True)
class NurseOptions(Options):
    """The nurses analysis"""

    nurses: Sequence[int] = option(
        (3, 5, 7),
        "How many share a ward.",
        rule=Rule(
            lambda counts: (
                len(counts) > 0
                and is_distinct(counts)
                and all(2 <= count <= WARD_PATIENTS for count in counts)
            ),
            f"takes different numbers from 2 to {WARD_PATIENTS}.",
        ),
    )
    wards: int = option(30, "The most wards to draw.", rule=at_least(5))
    acuity_model: str | None = option(
        None, "The model taken as true. Default: xgboost, or the first."
    )


@dataclass(frozen=True, kw_only=True)
class OtherAnalysisOptions(Options):
    """Other analyses"""

    hull_features: Sequence[str] = option(
        (),
        "shift: two or three features for the hull. Default: two components.",
        rule=Rule(
            lambda names: len(names) in (0, 2, 3) and is_distinct(names),
            "takes two or three different features.",
        ),
    )
    missing_draws: int = option(
        10, "robustness: draws at each share of missing inputs.", rule=at_least(1)
    )
    instability_refits: int = option(
        100, "instability: refits of each model.", rule=at_least(FEWEST_REFITS)
    )
    instability_minutes: float = option(
        5.0, "instability: when to stop refitting, summed over cores.", rule=at_least(0)
    )
    subgroups: Sequence[str] = option(
        (), "subgroups: a name such as age, or SQL on a stay.", repeated_flag="--subgroup"
    )
    period: str | None = option(
        None,
        "Of the charts over time. Default: the shortest that holds enough events.",
        choices=("month", "quarter", "year"),
    )
    trend_hours: int = option(
        120,
        "trend: hours before discharge.",
        rule=Rule(lambda hours: 1 <= hours <= 720, "is from 1 to 720."),
    )
    survival_specificity: float = option(
        0.99, "survival: where high risk starts.", rule=between(0.001, 0.99999)
    )


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions(OtherAnalysisOptions, NurseOptions, CurveOptions, ComparisonOptions):
    analyses: Sequence[str] = option((), f"all, or by name, {OR_OWN}.")

    def __post_init__(self) -> None:
        super().__post_init__()
        names = [
            name
            for given in self.analyses
            for name in (ANALYSES.built_in_names() if given == "all" else [given])
        ]
        object.__setattr__(self, "analyses", tuple(dict.fromkeys(names)))
        ANALYSES.require(self.analyses)
        if self.acuity_model not in (None, *self.model_names):
            raise WardhouseError(f"{argument('acuity_model')} must be one of {argument('models')}.")

    def needs_fitted(self, is_first_fold: bool) -> bool:
        return bool(self.analyses)

    @property
    def needs_all_features(self) -> bool:
        return bool(self.analyses)

    def own_code(self) -> list[str]:
        return [*super().own_code(), *filter(None, map(ANALYSES.reference, self.analyses))]
