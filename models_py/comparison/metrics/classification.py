"""How alerts fare. Each row's threshold was set, with its model, on validation rows."""

from models_py.comparison.metrics.scored_rows import Measure, ScoredRows


def prepare(rows: ScoredRows) -> dict[str, Measure]:
    alert, label = rows.alert, rows.label
    if alert is None:
        return {}
    sensitivity = rows.ratio(alert & label, label)
    specificity = rows.ratio(~alert & ~label, ~label)
    return {
        "accuracy": rows.ratio(alert == label),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": rows.ratio(alert & label, alert),
        "npv": rows.ratio(~alert & ~label, ~alert),
        "f1": rows.ratio(2 * (alert & label), alert.astype(int) + label),
        "youden": lambda weights: sensitivity(weights) + specificity(weights) - 1,
    }
