"""The mean squared difference between risk and outcome."""

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    return {"brier": rows.ratio((rows.risk - rows.label) ** 2)}
