"""A clinical score's own AUROC, over the rows where it is known.

Recalibration differs from fold to fold, which breaks the score's many ties at random or worse.
"""

from dataclasses import replace

from models_py.comparison.metrics import auroc
from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    if "points" not in rows.table or rows.table["points"].isna().all():
        return {}
    known = rows.table.dropna(subset="points")
    ranked = replace(rows, table=known.assign(prediction=known["points"]))
    return {"points_auroc": auroc.prepare(ranked)["auroc"]}
