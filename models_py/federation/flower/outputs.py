"""What the coordinator writes. It holds only what the sites sent."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from models_py.base.files import write_text
from models_py.base.run_folder import RECORD
from models_py.base.spreadsheet import to_safe_csv
from models_py.bundles import file
from models_py.bundles.content import Performance
from models_py.bundles.performance import ranking_only
from models_py.comparison.models import build_models
from models_py.comparison.provenance import versions
from models_py.evaluation.settings import Settings
from models_py.federation.flower.members import Member, cautions
from models_py.federation.flower.portable import bundled
from models_py.federation.flower.wire import OPTIONS
from models_py.federation.messages import Message, load, save
from models_py.federation.server import finished
from models_py.learning.models import MODELS
from models_py.learning.recipe import Fitted
from models_py.learning.sequences.estimator import LEARNT_NOTHING


@dataclass(frozen=True)
class SiteScore:
    """One site's test of one way of training."""

    model: str
    strategy: str
    algorithm: str
    train_sites: str
    performance: Performance
    n: int
    n_positive: int
    converts_exactly: bool  # to a bundle, on this site's rows


def load_model(path: str | Path) -> Fitted:
    """A run's `<algorithm>.npz`. Its `risk` takes a frame of the task's features."""
    state = load(Path(path))
    MODELS.require_built_in([state["(model)"]])  # Settings would import any other
    (model,) = build_models(Settings(state["(task)"], [state["(model)"]])).values()
    return finished(state["(algorithm)"], model.recipe.estimator, state)


def metrics_of(task: str, scores: Sequence[SiteScore]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "task": task,
            "model": score.model,
            "strategy": score.strategy,
            "train_sites": score.train_sites,
            "test_site": score.performance.site.name,
            "metric": metric,
            "value": value,
            "ci_low": low,
            "ci_high": high,
            "n": score.n,
            "n_positive": score.n_positive,
        }
        for score in scores
        for metric, (value, low, high) in score.performance.metrics.items()
    )


def write_run(
    folder: Path,
    settings: Settings,
    members: Sequence[Member],
    scores: Sequence[SiteScore],
    final_states: dict[tuple[str, str], Message],
    untrained: Iterable[str],
) -> list[str]:
    """`final_states` are by model and algorithm. Returns notes for the user."""
    metrics, notes = metrics_of(settings.task, scores), cautions(members)
    notes += [f"In one or more fits of {name}: {LEARNT_NOTHING}" for name in sorted(untrained)]
    if notes:
        metrics["caution"] = " ".join(notes)
    write_text(folder / "metrics.csv", to_safe_csv(metrics))
    recorded = {name: getattr(settings, name) for name in (*OPTIONS, "strategies")}
    meanings = [member.meaning for member in members if member.meaning]
    is_rebuildable = all(member.meaning and member.meaning.is_rebuildable for member in members)
    left_out = []
    for (name, algorithm), state in final_states.items():
        path = folder / f"{algorithm}.npz"
        # The brackets keep these apart from the state's own names.
        save(state | {"(task)": settings.task, "(model)": name, "(algorithm)": algorithm}, path)
        its_scores = [score for score in scores if score.algorithm == algorithm]
        if not is_rebuildable or not all(score.converts_exactly for score in its_scores):
            left_out.append(
                f"{algorithm} has no bundle, only {path.name}: a bundle takes a model of a table "
                "whose features all come from feature_view()."
            )
            continue
        cross_fitted = [
            ranking_only(score.performance) if settings.site_intercepts else score.performance
            for score in its_scores
            if score.performance.standing == "cross_fitted"
        ]
        options = {key: str(recorded[key]) for key in ("seed", "folds", "holdout")}
        options["federated_algorithm"] = algorithm
        model = build_models(settings)[name]
        bundle = bundled(name, model, load_model(path), meanings, cross_fitted, options, notes)
        file.save(bundle, folder / f"{algorithm}.json")
    record = {
        "settings": recorded,
        "sites": [
            asdict(member.site) | {"data_sha256": member.data_fingerprint} for member in members
        ],
        "cautions": notes,
        "left_out": left_out,
        "versions": versions(),
    }
    write_text(folder / RECORD, json.dumps(record, indent=2))
    return notes + left_out
