"""A given model corrected for one site, as an equation that can be published and validated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pandas as pd
import yaml

from models_py.analyses.presenting import folded, method, narrow_table, some_of
from models_py.analyses.report.blocks import Block, Section, Table
from models_py.base.privacy import may_describe_outcomes, withholding
from models_py.base.quoting import literal
from models_py.bundles.update import shareable_update
from models_py.comparison.given import AS_GIVEN
from models_py.comparison.result import Result
from models_py.comparison.task import Task
from models_py.learning.given import points_line
from models_py.learning.inputs import Input, IsAmong, IsMissing
from models_py.learning.mapped import take
from models_py.learning.offset_logistic import log_odds
from models_py.learning.plain import significant
from models_py.learning.recalibration import INTERCEPT_ONLY, fit_line
from models_py.learning.thinning import thinned_facts
from models_py.learning.updating import MOST_VALUES
from models_py.validation.cohort import Scores
from models_py.validation.equation import GIVEN_LOG_ODDS, GIVEN_POINTS, POINTS

DIGITS = 6
DONE = {
    "correct_intercept": "with its intercept corrected",
    "recalibrate": "recalibrated",
    "update": "updated",
}
METHOD = (
    "The new log-odds are the intercept plus the slope times the model's own log-odds, or its "
    "points. An update adds a term for each input, which its file lists. These were fitted on all "
    "of a hospital's patients, so judge them by the cross-fitted results, or on later patients."
)


@dataclass(frozen=True)
class Corrected:
    site: str
    scores: Scores
    option: str
    intercept: float
    slope: float
    terms: Sequence[tuple[float, Input]] = ()  # of an update: each input's weight
    score_hours: float | None = None
    is_advised: bool = False

    @property
    def formula(self) -> str:
        given = GIVEN_POINTS if self.scores.model.is_points else GIVEN_LOG_ODDS
        line = f"{self.intercept:.{DIGITS}g} + {self.slope:.{DIGITS}g} * {given}"
        return f"{line} + {POINTS}" if self.terms else line

    def text(self) -> str:
        content: dict[str, Any] = {
            "name": f"{self.scores.model.label[:100]}, {DONE[self.option]} at {self.site[:60]}",
            "source": f"Fitted by Wardhouse on {date.today()}.",
            "learnt_from": self.site,
            # A model that was an object in Python must first write its scores to a file.
            "corrects": self.scores.reference or {"risks": f"{self.scores.name}.csv"},
        }
        if self.score_hours:
            content["score_hours"] = self.score_hours
        if self.terms:
            features = dict.fromkeys(model_input.feature for _, model_input in self.terms)
            names = {feature: f"x{place}" for place, feature in enumerate(features, 1)}
            content["missing"] = "keep"
            content["inputs"] = {name: {"feature": feature} for feature, name in names.items()}
            content[POINTS] = {
                feature: " + ".join(
                    f"{significant(weight, DIGITS)} * {_sql(model_input, name)}"
                    for weight, model_input in self.terms
                    if model_input.feature == feature
                )
                for feature, name in names.items()
            }
        content["log_odds"] = self.formula
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=1000)


@withholding(True)  # the private copy describes the same files, which may be shared
def corrected_models(
    result: Result,
    all_scores: Sequence[Scores],
    answers: pd.DataFrame | None,
    score_hours: float | None,
) -> list[Corrected]:
    """In the way that the site's answer advises, or else recalibrated."""
    advised: dict = {}
    if answers is not None:
        advised = answers.set_index(["test_site", "model"])["answer"].to_dict()
    by_name, models = {scores.name: scores for scores in all_scores}, []
    for key in result.scored:
        positions = result.task.positions(key.test_site)
        if key.strategy == AS_GIVEN and may_describe_outcomes(result.task.rows.iloc[positions]):
            answer = advised.get((key.test_site, key.model))
            option = answer if answer in DONE else "recalibrate"
            fitted = _fitted(
                result.task, key.test_site, by_name[key.model], option, result.settings.seed
            )
            models.append(replace(fitted, score_hours=score_hours, is_advised=answer in DONE))
    return models


def _fitted(task: Task, site: str, scores: Scores, option: str, seed: int) -> Corrected:
    """On all of the site's patients."""
    positions = task.positions(site)
    facts, values = task.rows.iloc[positions], task.scores[scores.name].to_numpy()
    if scores.model.is_points:
        intercept, slope = points_line(values[positions], facts)
    elif option == "update":
        intercept, slope = 0.0, 1.0
    else:
        method = INTERCEPT_ONLY if option == "correct_intercept" else "logistic"
        intercept, slope = fit_line(values[positions], facts, method)
    if option != "update":
        return Corrected(site, scores, option, intercept, slope)

    most = MOST_VALUES // max(task.features.shape[1], 1)
    positions, facts = thinned_facts(task.rows, positions, most, seed)
    given = values[positions] if scores.model.is_points else log_odds(values[positions])
    features = take(task.as_stored().features, positions)
    update = shareable_update(intercept + slope * given, features, facts, seed)
    terms = [term for term in zip(update.weights, update.inputs, strict=True) if term[0]]
    line = update.intercept + update.slope * intercept, update.slope * slope
    return Corrected(site, scores, option, *line, terms)


def _sql(model_input: Input, name: str) -> str:
    if isinstance(model_input, IsMissing):
        return f"({name} is null)"
    if isinstance(model_input, IsAmong):
        tests = [
            f"{name} is null" if it is None else f"{name} = {literal(it)}"
            for it in model_input.levels
        ]
        return f"if({' or '.join(tests)}, 1, 0)"
    scaled = (
        f"(coalesce({name}, {model_input.fill}) - ({model_input.centre})) / {model_input.scale}"
    )
    return f"least(greatest({scaled}, -{model_input.clip}), {model_input.clip})"


def by_path(models: Sequence[Corrected]) -> dict[str, Corrected]:
    files: dict[str, Corrected] = {}
    for model in models:
        stem = re.sub(r"[^\w-]", "_", f"{model.scores.name}_at_{model.site}", flags=re.ASCII)[:100]
        is_taken = f"corrected/{stem}.yml".lower() in map(str.lower, files)
        files[f"corrected/{stem}{f'-{len(files)}' if is_taken else ''}.yml"] = model
    return files


def corrected_sections(files: dict[str, Corrected]) -> dict[str, Section]:
    if not files:
        return {}
    table = pd.DataFrame(
        [
            (it.site, it.scores.name, it.option, it.intercept, it.slope, len(it.terms), path)
            for path, it in files.items()
        ],
        columns=["test_site", "model", "correction", "intercept", "slope", "further_terms", "file"],
    )
    advised = {path: it for path, it in files.items() if it.is_advised}
    others = {path: it for path, it in files.items() if not it.is_advised}
    blocks: list[Block] = [
        "A recalibrated model is saved for reference. That is no advice to use it."
    ]
    if advised:
        sites = some_of(list(dict.fromkeys(it.site for it in advised.values())))
        blocks = [f"The correction that is advised at {sites} is saved as an equation."]
    blocks += [
        *_tables("The corrections that are advised.", advised, "corrected"),
        *folded("For reference", *_tables("Recalibrated models.", others, "corrected_reference")),
        method(METHOD),
    ]
    return {"corrected": Section("Corrected models", blocks, {"models": table})}


def _tables(caption: str, files: dict[str, Corrected], name: str) -> Iterator[Table]:
    if files:
        cells = pd.DataFrame(
            {
                "Hospital": it.site,
                "Model": f"{it.scores.model.label}, {DONE[it.option]}",
                "Intercept": f"{it.intercept:z.3f}",
                "Slope": f"{it.slope:z.3f}",
                "Further terms": f"{len(it.terms)}, in its file" if it.terms else "none",
                "File": path,
            }
            for path, it in files.items()
        )
        yield narrow_table(caption, cells, ["Hospital", "Model"], name)
