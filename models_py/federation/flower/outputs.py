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
class Score:
    """One site's test of one way of training."""

    key: dict[str, str]  # model, strategy and train_sites
    algorithm: str
    performance: Performance
    n: int
    n_positive: int
    converts_exactly: bool


def load_model(path: str | Path) -> Fitted:
    """A run's `<algorithm>.npz`. Its `risk` takes a frame of the task's features."""
    state = load(Path(path))
    MODELS.require_built_in([state["(model)"]])
    (model,) = build_models(Settings(state["(task)"], [state["(model)"]])).values()
    return finished(state["(algorithm)"], model.recipe.estimator, state)


def metrics_of(task: str, scores: Sequence[Score]) -> pd.DataFrame:
    return pd.DataFrame(
        {"task": task, **each.key, "test_site": each.performance.site.name, "metric": metric}
        | dict(zip(("value", "ci_low", "ci_high"), values, strict=True))
        | {"n": each.n, "n_positive": each.n_positive}
        for each in scores
        for metric, values in each.performance.metrics.items()
    )


def write(
    folder: Path,
    settings: Settings,
    members: Sequence[Member],
    scores: Sequence[Score],
    finals: dict[tuple[str, str], Message],
    untrained: Iterable[str],
) -> list[str]:
    """`finals` are by model and algorithm. Returns notes for the user."""
    metrics, notes, left_out = metrics_of(settings.task, scores), cautions(members), []
    notes += [f"In one or more fits of {name}: {LEARNT_NOTHING}" for name in sorted(untrained)]
    if notes:
        metrics["caution"] = " ".join(notes)
    write_text(folder / "metrics.csv", to_safe_csv(metrics))
    chosen = {name: getattr(settings, name) for name in (*OPTIONS, "strategies")}
    meanings = [each.meaning for each in members if each.meaning and each.meaning.is_rebuildable]
    for (name, algorithm), state in finals.items():
        names = {"(task)": settings.task, "(model)": name, "(algorithm)": algorithm}
        save(state | names, path := folder / f"{algorithm}.npz")
        own = [each for each in scores if each.algorithm == algorithm]
        if len(meanings) < len(members) or not all(each.converts_exactly for each in own):
            left_out.append(
                f"{algorithm} has no bundle, only {path.name}: a bundle takes a model of a table "
                "whose features all come from feature_view()."
            )
            continue
        cross_fitted = [e.performance for e in own if e.performance.standing == "cross_fitted"]
        options = {key: str(chosen[key]) for key in ("seed", "folds", "holdout")}
        options["federated_algorithm"] = algorithm
        model = build_models(settings)[name]
        bundle = bundled(name, model, load_model(path), meanings, cross_fitted, options, notes)
        file.save(bundle, folder / f"{algorithm}.json")
    record = {
        "settings": chosen,
        "sites": [asdict(each.site) | {"data_sha256": each.data} for each in members],
        "cautions": notes,
        "left_out": left_out,
        "versions": versions(),
    }
    write_text(folder / RECORD, json.dumps(record, indent=2))
    return notes + left_out
