"""Every metric of every result with its interval, from its predictions alone."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.base.terminal import Progress
from models_py.comparison.bootstrap import CONFIDENCE_PERCENTILES, Bootstrap, estimate, weighted
from models_py.comparison.intervals import widened, widenings
from models_py.comparison.metrics import METRICS, MetricSpec
from models_py.comparison.metrics.alerts import last_risk_with_interval, net_benefit_name
from models_py.comparison.metrics.measures import Measure
from models_py.comparison.metrics.per_stay import patients_behind_alerts
from models_py.comparison.metrics.ranking import auprc_by_rank, auroc_within_fold
from models_py.comparison.metrics.scored_rows import ScoredRows, undefined
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.predictions import Key
from models_py.comparison.splits import evaluations
from models_py.comparison.statistics import delong

# The metrics on which results are compared with each other, and averaged over sites.
COMPARED = ("auroc", "auprc", "brier")
# What two rankings are compared on, if either is cross-fitted: both then count the same pairs.
RANKING = "auroc_within_fold"
AUROCS = ("auroc", RANKING, "auroc_all_pairs")


def is_kept(metric: str) -> bool:
    """Whether its resamples are needed later: to compare results, or to pool them over sites."""
    pooled = ("observed_expected", "calibration_slope", "net_benefit", "model_based_c")
    return metric in (*COMPARED, RANKING) or metric.startswith(pooled)


@dataclass(frozen=True)
class Scored:
    """One result. With repeats, each metric is the mean over them, in every resample too."""

    estimates: dict[str, tuple[float, float, float]]
    # Those that `is_kept`, in the whole sample and then in each of the site's shared resamples.
    resampled: dict[str, np.ndarray]
    widening: dict[str, float]  # by metric
    by_fold: bool
    # COMPARED, by repeat (row) and by that repeat's evaluation (column).
    by_split: dict[str, np.ndarray]
    placements: dict[str, delong.Placements]  # of `auroc` and of RANKING
    outcome_patients: tuple[int, int]  # with an event, and with a non-event
    n: int
    n_positive: int
    # Patients behind the true and false alerts and silences.
    alert_counts: set[int]

    def honest(self, metric: str) -> np.ndarray:
        """Its resamples, as far apart as its interval needs. They no longer pair with others'."""
        return widened(self.resampled[metric], self.widening[metric], metric)

    def with_further(
        self, resampled: Mapping[str, np.ndarray], factors: Mapping[str, float]
    ) -> "Scored":
        """With metrics that were made from those of several results."""
        estimates = {name: estimate(widened(resampled[name], factors[name])) for name in resampled}
        return replace(
            self,
            estimates=self.estimates | estimates,
            resampled={**self.resampled, **resampled},
            widening={**self.widening, **factors},
        )


def score(
    predictions: Mapping[Key, pd.DataFrame], settings: ComparisonOptions, progress: Progress
) -> dict[Key, Scored]:
    tables = progress(_with_bootstraps(predictions, settings.seed), len(predictions), "Scoring")
    return {key: score_table(table, bootstrap, settings) for key, table, bootstrap in tables}


def rankings(predictions: Mapping[Key, pd.DataFrame], seed: int) -> dict[Key, np.ndarray]:
    """RANKING alone, in the resamples that `score` takes."""
    return {
        key: bootstrap.resample(
            *(auroc_within_fold(bootstrap.rows(rows)) for _, rows in table.groupby("repeat"))
        )[RANKING]
        for key, table, bootstrap in _with_bootstraps(predictions, seed)
    }


def _with_bootstraps(
    predictions: Mapping[Key, pd.DataFrame], seed: int
) -> Iterator[tuple[Key, pd.DataFrame, Bootstrap]]:
    """A site's results share their rows, and so their resamples."""
    site = None
    for key in sorted(predictions, key=lambda key: (key.test_site, key)):
        table = predictions[key]
        if key.test_site != site:
            site, bootstrap = key.test_site, Bootstrap.of_patients(table, seed)
        yield key, table, bootstrap


def score_table(table: pd.DataFrame, bootstrap: Bootstrap, settings: ComparisonOptions) -> Scored:
    """One result's predictions, with their `repeat`."""
    repeats = [bootstrap.rows(rows, settings) for _, rows in table.groupby("repeat")]
    families = [
        METRICS[name] for name in dict.fromkeys([*METRICS.built_in_names(), *settings.metrics])
    ]
    measures = [_measures(families, rows) for rows in repeats]
    resampled = bootstrap.resample(*measures)
    repeats = [rows.ranked() for rows in repeats]
    factors = widenings(resampled, table)
    estimates = _estimates(resampled, factors, repeats)
    splits = [
        weighted([by_name[name] for name in COMPARED], _split_members(rows, settings))
        for rows, by_name in zip(repeats, measures, strict=True)
    ]

    by_fold = repeats[0].by_fold
    placements = {RANKING: _placements(repeats, bootstrap, within_folds=True)}
    placements["auroc"] = (
        placements[RANKING] if by_fold else _placements(repeats, bootstrap, within_folds=False)
    )
    auroc, error = resampled["auroc"][0], factors["auroc"] * placements["auroc"].standard_error()
    estimates["auroc_delong"] = (auroc, *delong.interval(auroc, error))
    with_event, without = (
        table.loc[table["label"] == label, "patient_id"].nunique() for label in (1, 0)
    )
    distinct = (
        table if len(repeats) == 1 else table.drop_duplicates(["stay_id", "prediction_minute"])
    )
    return Scored(
        estimates=estimates,
        resampled={name: values.copy() for name, values in resampled.items() if is_kept(name)},
        widening=factors,
        by_fold=by_fold,
        by_split=dict(zip(COMPARED, np.stack(splits, axis=1), strict=True)),
        placements=placements,
        outcome_patients=(with_event, without),
        n=len(distinct),
        n_positive=int(distinct["label"].sum()),
        alert_counts={count for rows in repeats for count in _alert_counts(rows)},
    )


def _estimates(
    resampled: Mapping[str, np.ndarray], factors: Mapping[str, float], repeats: list[ScoredRows]
) -> dict[str, tuple[float, float, float]]:
    estimates = {
        name: estimate(widened(values, factors[name], name)) for name, values in resampled.items()
    }
    for name in AUROCS:
        if estimates[name][1] == 1 or estimates[name][2] == 0:
            estimates[name] = _of_perfect_order(estimates[name][0], repeats[0], name)
    last_with_interval = min(map(last_risk_with_interval, repeats))
    for risk in repeats[0].decision_risks:
        if risk > last_with_interval:
            estimates[net_benefit_name(risk)] = estimate(resampled[net_benefit_name(risk)][:1])
    if repeats[0].by_fold:  # as with AUROC, the levels of the folds' models can drag it down
        value, low, high = estimates["auprc"]
        dragged = max(float(np.mean([auprc_by_rank(rows) for rows in repeats])) - value, 0)
        estimates["auprc"] = (value, low, min(high + dragged, 1))
    return estimates


def _of_perfect_order(auroc: float, rows: ScoredRows, name: str) -> tuple[float, float, float]:
    """Every resample agrees, however few the pairs. This is the exact bound for disjoint ones."""
    within_folds = name == RANKING or (name == "auroc" and rows.by_fold)
    pairs = sum(
        min(np.count_nonzero(part.totals(side)) for side in (part.label, ~part.label))
        for part in (rows.folds if within_folds else [rows])
    )
    least = (CONFIDENCE_PERCENTILES[0] / 100) ** (1 / pairs)
    return (auroc, least, 1.0) if auroc > 0.5 else (auroc, 0.0, 1 - least)


def _measures(families: Iterable[MetricSpec], rows: ScoredRows) -> dict[str, Measure]:
    measures: dict[str, Measure] = {}
    ranked = rows.ranked()
    for family in families:
        if family.needs_risks and not rows.has_risks:
            # Its names are those that it gives for any risks.
            stand_in = replace(rows, table=rows.table.assign(prediction=0.5))
            prepared: Mapping[str, Measure] = dict.fromkeys(family.prepare(stand_in), undefined)
        else:
            prepared = family.prepare(ranked)
        if taken := prepared.keys() & measures.keys():
            raise WardhouseError(f"Two metrics are called {min(taken)}. Give yours another name.")
        measures |= prepared
    return measures


def _placements(
    repeats: list[ScoredRows], bootstrap: Bootstrap, within_folds: bool
) -> delong.Placements:
    """Of patients, or of hospitals where the bootstrap draws those."""
    hospital = bootstrap.hospital
    unit = np.arange(len(bootstrap.units)) if hospital is None else hospital
    pulls, has_row = np.zeros((2, unit.max() + 1)), np.zeros((2, unit.max() + 1), dtype=bool)
    for rows in repeats:
        has_row[(~rows.label).astype(int), unit[rows.patient]] = True
        parts = rows.folds if within_folds else [rows]
        pairs = [part.weight[part.label].sum() * part.weight[~part.label].sum() for part in parts]
        for part, count in zip(parts, pairs, strict=True):
            of_part = delong.pulls(
                part.label, part.risk, part.weight, unit[part.patient], unit.max() + 1
            )
            pulls += of_part * count / sum(pairs) / len(repeats)
    # A hospital has patients in every fold.
    means = max(len(parts), 1) if hospital is None else 1
    with_event, without_event = has_row.sum(axis=1)
    return delong.Placements(pulls, with_event, without_event, means)


def _split_members(rows: ScoredRows, settings: ComparisonOptions) -> np.ndarray:
    """Whether each patient (column) is in each evaluation (row). As weights, it picks them out."""
    patients = np.arange(rows.patients)
    chosen = evaluations(rows.table, settings)
    return np.array([np.isin(patients, rows.patient[is_member]) for is_member in chosen])


def _alert_counts(rows: ScoredRows) -> list[int]:
    if rows.alert is None:
        return []
    tables = [rows.table] if rows.stays is None else [rows.table, rows.stays.table]
    cells = chain(*(table.groupby(["label", "alert"])["patient"].nunique() for table in tables))
    return [*cells, *(() if rows.stays is None else patients_behind_alerts(rows, rows.alert))]
