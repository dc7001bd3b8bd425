"""One site's predictions as figures that may leave it, under the report's rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from models_py.analyses.report.panels import PANELS
from models_py.analyses.report.steps import ranking_steps, steps
from models_py.bundles.content import Origin, Performance, Standing
from models_py.comparison.bootstrap import Bootstrap
from models_py.comparison.disclosure import Disclosure, Reveals
from models_py.comparison.rules import FEWEST_FOR_PRECISION
from models_py.comparison.scoring import score_table
from models_py.evaluation.settings import Settings
from models_py.learning.rows import rarer_outcome_patients

SAMPLED = (
    "The cohort is a sample. Metrics are weighted to the population that it was drawn from; "
    "counts are those of the sample."
)
NO_ALERTS = "The figures on alerts are withheld: they would give a small count."
ONLY_RANKING = "Only the AUROC is given: the other figures were measured at another level of risk."
DIGITS = 4


def measure(
    rows: pd.DataFrame,
    site: Origin,
    standing: Standing,
    settings: Settings,
    cautions: Sequence[str] = (),
    is_recalibrated_here: bool = False,
) -> Performance:
    """`rows` are the cohort's, in order, with `patient`, `fold`, `prediction` and maybe `alert`."""
    rows = rows.assign(repeat=0, by_fold=standing == "cross_fitted" or is_recalibrated_here)
    bootstrap = Bootstrap.of_patients(rows, settings.seed)
    with threadpool_limits(1):
        scored = score_table(rows, bootstrap, settings)
    disclosure = Disclosure.of(rows).with_alerts(scored.alert_counts)

    wanted = ["auroc", "auprc", "brier"]
    wanted += [name for panel in PANELS for name in panel.columns]
    metrics = {
        name: np.round(scored.estimates[name], disclosure.digits(DIGITS)).tolist()
        for name in filter(disclosure.shows, wanted)
        if np.isfinite(scored.estimates.get(name, np.nan)).all()
    }
    counts = disclosure.counts()
    bands = steps(rows)
    # Two ROC curves of one ranking, in different bands, would subtract to small groups.
    ranking = None if is_recalibrated_here else ranking_steps(rows)
    notes = {SAMPLED: "sampling_weight" in rows, NO_ALERTS: Reveals.ALERTS in disclosure.hidden}
    return Performance(
        site=site,
        standing=standing,
        is_recalibrated_here=is_recalibrated_here,
        rows=counts.rows,
        patients=counts.patients,
        events=counts.events,
        is_imprecise=rarer_outcome_patients(rows) < FEWEST_FOR_PRECISION,
        headline="auroc",
        metrics=metrics,
        roc=_points(ranking.roc()) if ranking else [],
        calibration=_points(bands.calibration()) if bands else [],
        cautions=[*cautions, *(note for note, applies in notes.items() if applies)],
    )


def ranking_only(performance: Performance) -> Performance:
    """What still holds of a model once an intercept is added to it, or taken from it."""
    cautions = [caution for caution in performance.cautions if caution != ONLY_RANKING]
    return performance.model_copy(
        update={
            "metrics": {performance.headline: performance.metrics[performance.headline]},
            "calibration": [],
            "cautions": [*cautions, ONLY_RANKING],
        }
    )


def _points(curve: tuple[np.ndarray, np.ndarray]) -> list:
    return np.column_stack(curve).round(DIGITS).tolist()
