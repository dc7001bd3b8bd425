"""The steps by which a site describes its rows, before any model is trained."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from models_py.base.privacy import may_count, may_describe
from models_py.federation.gate import Aggregate, Reply, withholding
from models_py.federation.merging import distinct, histogram, merged_bins
from models_py.federation.messages import Message
from models_py.federation.sketches import sketch
from models_py.learning.medians import MOST_POINTS, MedianGrid, cell_of

if TYPE_CHECKING:
    from models_py.federation.site import Prepared


def size(site: "Prepared", request: Message) -> Reply:
    """By outcome: rows and mean sampling weight."""
    groups = [site.label == outcome for outcome in (0, 1)]
    patients = [distinct(site.patient[group]) for group in groups]
    features = site.rows.features
    numeric = features.select_dtypes("number").columns
    return {
        "rows": Aggregate([group.sum() for group in groups], patients),
        "weight": Aggregate([site.rows.weight[group].mean() for group in groups], patients),
        # Rounded, as with the rows it would show how few patients came twice.
        "patients": Aggregate(round(site.patients, -1), site.patients),
        "numeric": Aggregate(np.array(numeric, dtype=str), site.patients),
        "categorical": Aggregate(np.array(features.columns.drop(numeric), str), site.patients),
    }


def moments(site: "Prepared", request: Message) -> Reply:
    by_feature = [
        (_stated_rows(site, rows), values.mean(dtype=float), values.var(dtype=float), patients)
        if (patients := distinct(site.patient[rows]))
        else (0, 0, 0, 0)
        for rows, values in _measured(site)
    ]
    *columns, behind = np.reshape(by_feature, (-1, 4)).T
    names = ("measured", "mean", "variance")
    return {name: Aggregate(column, behind) for name, column in zip(names, columns, strict=True)}


def levels(site: "Prepared", request: Message) -> Reply:
    """Each category's levels and their rows. The rest of the rows are of unknown level."""
    by_level = [
        (name, level, len(rows), distinct(site.patient[rows]))
        for name in site.agreement["categorical"].tolist()
        for level, rows in site.features.groupby(name).indices.items()
    ]
    feature, level, rows, patients = zip(*by_level, strict=True) if by_level else [()] * 4
    return {
        "feature": Aggregate(np.array(feature, dtype=str), patients),
        "level": Aggregate(np.array(level, dtype=str), patients),
        "rows": Aggregate(np.array(rows, dtype=int), patients),
    }


def middles(site: "Prepared", request: Message) -> Reply:
    """Rows in each cell of the grid on which the median is found.

    Their running total is rounded to ten, or with `halves` it would subtract to a few patients.
    """
    patients, counts = np.zeros((2, len(request["mean"]), MOST_POINTS), dtype=int)
    for line, (rows, values) in enumerate(_measured(site)):
        cell = cell_of(
            values, MedianGrid(*(request[name][line] for name in MedianGrid._fields)).points()
        )
        patients[line], counts[line] = histogram(cell, site.patient[rows], MOST_POINTS)
        # The few gaps that `moments` stated as values go to the fullest cell.
        counts[line, counts[line].argmax()] += _stated_rows(site, rows) - len(rows)
    patients, counts = merged_bins(patients, counts)
    return {"rows": withholding(np.diff(counts.cumsum(axis=1).round(-1), prepend=0), patients)}


def halves(site: "Prepared", request: Message) -> Reply:
    """Rows below one edge for each feature, and the rest of those that `moments` stated."""
    counts, patients = np.zeros((2, len(request["edges"]), 2), dtype=int)
    for line, (rows, values) in enumerate(_measured(site)):
        is_below = values.astype(float) < request["edges"][line]
        sides = [distinct(site.patient[rows[side]]) for side in (is_below, ~is_below)]
        stated = _stated_rows(site, rows)
        below = is_below.sum() + (stated - len(rows)) // 2
        if not may_describe(min(sides)):  # the few follow the others
            below = stated if sides[0] > sides[1] else 0
            sides = [distinct(site.patient[rows])] * 2
        counts[line], patients[line] = (below, stated - below), sides
    return {"rows": Aggregate(counts, patients)}


def quantiles(site: "Prepared", request: Message) -> Reply:
    return sketch((values, site.patient[rows]) for rows, values in _measured(site))


def _measured(site: "Prepared") -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each numeric feature's rows with a value, and those values."""
    for name in site.agreement["numeric"].tolist():
        values = site.features[name].to_numpy()
        rows = np.flatnonzero(~np.isnan(values))
        yield rows, values[rows]


def _stated_rows(site: "Prepared", measured: np.ndarray) -> int:
    """All rows if few patients have a gap, as subtraction would count them."""
    has_few_gaps = not may_count(distinct(np.delete(site.patient, measured)))
    return len(site.patient) if has_few_gaps else len(measured)


STEPS = {step.__name__: step for step in (size, moments, levels, middles, halves, quantiles)}
