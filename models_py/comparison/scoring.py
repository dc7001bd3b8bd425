"""Every metric of every result with its interval, from its predictions alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.base.terminal import Progress
from models_py.comparison.bootstrap import draw_patients, estimate, resample
from models_py.comparison.metrics import METRICS, MetricSpec
from models_py.comparison.metrics.scored_rows import Measure, ScoredRows
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.predictions import Key
from models_py.comparison.rules import RESAMPLES
from models_py.comparison.splits import evaluations
from models_py.comparison.statistics import delong

# The metrics on which results are compared with each other, and averaged over sites.
COMPARED = ("auroc", "auprc", "brier")
# What two rankings are compared on: the folds' models differ in level, which moves plain AUROC.
RANKING = "auroc_within_fold"


@dataclass(frozen=True)
class Scored:
    """One result. With repeats, each metric is the mean over them, in every resample too."""

    estimates: dict[str, tuple[float, float, float]]
    # COMPARED and RANKING, in the whole sample and then in each of the site's shared resamples.
    resampled: dict[str, np.ndarray]
    # COMPARED, by repeat (row) and by that repeat's evaluation (column).
    by_split: dict[str, np.ndarray]
    placements: np.ndarray
    outcome_patients: tuple[int, int]  # with an event, and with a non-event
    n: int
    n_positive: int
    # Patients behind the true and false alerts and silences.
    alert_counts: set[int]


def score(
    predictions: Mapping[Key, pd.DataFrame], settings: ComparisonOptions, progress: Progress
) -> dict[Key, Scored]:
    draw = lru_cache(maxsize=1)(draw_patients)  # a site's results come in a run
    keys = sorted(predictions, key=lambda key: (key.test_site, key))
    scored = {}
    for key in progress(keys, len(keys), "Scoring"):
        block = predictions[key]
        patient, patients = pd.factorize(block["patient_id"])
        draws = draw(len(patients), RESAMPLES, settings.seed)
        scored[key] = _score(block.assign(patient=patient), draws, settings)
    return scored


def _score(block: pd.DataFrame, draws: np.ndarray, settings: ComparisonOptions) -> Scored:
    patients = draws.shape[1]
    repeats = [
        ScoredRows(rows, patients, settings.net_benefit_at) for _, rows in block.groupby("repeat")
    ]
    families = [
        METRICS[name] for name in dict.fromkeys([*METRICS.built_in_names(), *settings.metrics])
    ]
    resamples, splits = [], []
    for rows in repeats:
        measures = _measures(families, rows)
        resamples.append(resample(list(measures.values()), draws))
        members = [
            np.bincount(rows.patient[chosen], minlength=patients) > 0
            for chosen in evaluations(rows.table, settings)
        ]
        splits.append(resample([measures[name] for name in COMPARED], np.array(members)))
    resampled = dict(zip(measures, np.mean(resamples, axis=0), strict=True))
    estimates = {name: estimate(values) for name, values in resampled.items()}

    placements = np.mean(
        [delong.placements(r.label, r.risk, r.weight, r.patient, patients) for r in repeats], axis=0
    )
    with_event, without = (
        block.loc[block["label"] == each, "patient"].nunique() for each in (1, 0)
    )
    auroc, error = resampled["auroc"][0], delong.standard_error(placements, with_event, without)
    estimates["auroc_delong"] = (auroc, *delong.interval(auroc, error))
    distinct = (
        block if len(repeats) == 1 else block.drop_duplicates(["stay_id", "prediction_minute"])
    )
    return Scored(
        estimates=estimates,
        resampled={name: resampled[name].copy() for name in (*COMPARED, RANKING)},
        by_split=dict(zip(COMPARED, np.stack(splits, axis=1), strict=True)),
        placements=placements,
        outcome_patients=(with_event, without),
        n=len(distinct),
        n_positive=int(distinct["label"].sum()),
        alert_counts={count for rows in repeats for count in _alert_counts(rows)},
    )


def _measures(families: Iterable[MetricSpec], rows: ScoredRows) -> dict[str, Measure]:
    measures: dict[str, Measure] = {}
    for family in families:
        prepared = family.prepare(rows)
        if taken := prepared.keys() & measures.keys():
            raise WardhouseError(f"Two metrics are called {min(taken)}. Give yours another name.")
        measures |= prepared
    return measures


def _alert_counts(rows: ScoredRows) -> list[int]:
    if rows.alert is None:
        return []
    tables = [each.table for each in (rows, rows.stays) if each is not None]
    return [n for table in tables for n in table.groupby(["label", "alert"])["patient"].nunique()]
