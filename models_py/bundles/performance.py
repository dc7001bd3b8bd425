"""One site's predictions as figures that may leave it, under the report's rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from models_py.analyses.report.panels import PANELS
from models_py.analyses.report.steps import steps
from models_py.base.privacy import SMALLEST_SHOWN, WITHHELD, is_small, show_nested
from models_py.base.terminal import no_progress
from models_py.bundles.content import Origin, Performance, Standing
from models_py.comparison.headline import is_notable
from models_py.comparison.predictions import Key
from models_py.comparison.rules import FEWEST_FOR_PRECISION
from models_py.comparison.scoring import RANKING, score
from models_py.evaluation.settings import Settings
from models_py.learning.rows import rarer_outcome_patients

SAMPLED = (
    "The cohort is a sample. Metrics are weighted to the population that it was drawn from; "
    "counts are those of the sample."
)


def measure(
    rows: pd.DataFrame,
    site: Origin,
    standing: Standing,
    settings: Settings,
    cautions: Sequence[str] = (),
    is_recalibrated_here: bool = False,
) -> Performance:
    """`rows` are the cohort's, in order, with `patient`, `fold`, `prediction` and maybe `alert`."""
    predictions = {Key("", "", "", ""): rows.assign(repeat=0)}
    with threadpool_limits(1):
        (scored,) = score(predictions, settings, no_progress).values()
    rarer = rarer_outcome_patients(rows)
    hides_event_rate, hides_alerts = is_small(rarer), any(map(is_small, scored.alert_counts))
    by_fold = standing == "cross_fitted" or is_recalibrated_here
    is_distorted = by_fold and is_notable(*(scored.estimates[m][0] for m in ("auroc", RANKING)))

    shown = ["auroc", *([RANKING] if is_distorted else [])]
    if not hides_event_rate:
        shown += ["auprc", "brier"]
        for panel in PANELS:
            is_hidden = panel.shows_alerts and hides_alerts
            shown += [name for name in panel.columns if not is_hidden or name == "stay_auroc"]
    if is_small(int((rows.groupby("patient")["label"].max() == 0).sum())):
        shown = [name for name in shown if not name.startswith("stay_")]
    # In full, an AUROC is a fraction whose denominator gives the count of events.
    digits = 2 if hides_event_rate else 4
    metrics = {
        name: np.round(scored.estimates[name], digits).tolist()
        for name in shown
        if np.isfinite(scored.estimates.get(name, np.nan)).all()
    }
    counts = [len(rows), rows["patient"].nunique()]
    rows_text, patients = show_nested(counts, SMALLEST_SHOWN * (2 if hides_event_rate else 1))
    events = f"{scored.n_positive:,} ({scored.n_positive / len(rows):.1%})"
    bands = steps(rows)
    # Two ROC curves of one ranking, in different bands, would subtract to small groups.
    has_roc = not (is_distorted or is_recalibrated_here)
    notes = {
        SAMPLED: "sampling_weight" in rows,
        "The figures on alerts are withheld: they would give a small count.": hides_alerts,
    }
    return Performance(
        site=site,
        standing=standing,
        is_recalibrated_here=is_recalibrated_here,
        rows=rows_text,
        patients=patients,
        events=WITHHELD if hides_event_rate else events,
        is_imprecise=rarer < FEWEST_FOR_PRECISION,
        headline="auroc_within_fold" if is_distorted else "auroc",
        metrics=metrics,
        roc=_points(bands.roc()) if bands and has_roc else [],
        calibration=_points(bands.calibration()) if bands else [],
        cautions=[*cautions, *(note for note, applies in notes.items() if applies)],
    )


def _points(curve: tuple[np.ndarray, np.ndarray]) -> list:
    return np.column_stack(curve).round(4).tolist()
