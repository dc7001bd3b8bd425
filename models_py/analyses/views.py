"""Which of a run's results an analysis covers. Sizes and order decide, never test scores."""

from dataclasses import dataclass
from textwrap import fill

import pandas as pd

from models_py.analyses.bench import NotApplicable
from models_py.analyses.report.drawing import site_labels
from models_py.comparison.given import AS_GIVEN
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.sites import joined, largest_first

MOST_VIEWS = 12
MOST_PANELS = 24
TITLE_LETTERS = 26
# Each in order of preference, with its title.
OWN = {
    "local": "trained locally",
    "pooled": "trained on pooled sites",
    "augmented": "trained on {}",
}
FOREIGN = {"leave_one_out": "trained elsewhere", "external": "trained at {}"}


@dataclass(frozen=True)
class View:
    """A test site and a set of training sites, with each model's result."""

    site: str
    site_label: str
    training: str
    keys: tuple[Key, ...]

    @property
    def title(self) -> str:
        return f"{self.site_label}\n{fill(self.training, TITLE_LETTERS)}"

    def model_title(self, result: Result, key: Key) -> str:
        training = "recalibrated" if key.strategy == "recalibrated" else self.training
        return f"{result.models[key.model].label}, {training}"


def views(result: Result) -> list[View]:
    """At each site, largest first, the models from elsewhere and, if there is room, its own."""
    if not (found := _trained_views(result)):
        raise NotApplicable(f"it needs a result of one of {', '.join(OWN | FOREIGN)}.")
    return found


def views_of_predictions(result: Result, points_under: str = "recalibrated") -> list[View]:
    """For what needs no fitted model. Of a validation, they are the given models alone."""
    if not (given := result.settings.given):
        return _trained_views(result)
    labels, found = site_labels(result.task.sites, TITLE_LETTERS), []
    strategies = {name: points_under if given[name].is_points else AS_GIVEN for name in given}
    for site in largest_first(result.task.sites):
        keys = (Key(name, strategy, "", site.name) for name, strategy in strategies.items())
        if scored := tuple(key for key in keys if key in result.scored):
            found.append(View(site.name, labels[site.name], "as given", scored))
    return found[:MOST_VIEWS]


def _trained_views(result: Result) -> list[View]:
    size = {site.name: site.cohort_rows for site in result.task.sites}
    labels = site_labels(result.task.sites, TITLE_LETTERS)
    sites = sorted({key.test_site for key in result.scored}, key=lambda name: (-size[name], name))
    comparisons = sorted(
        result.plan.comparisons,
        key=lambda planned: -sum(size[name] for name in planned.train_sites),
    )

    def first(site: str, strategies: dict[str, str]) -> list[View]:
        for strategy, title in strategies.items():
            for planned in comparisons:
                if (planned.strategy, planned.test_site) == (strategy, site):
                    keys = map(planned.key, result.models)
                    if scored := tuple(key for key in keys if key in result.scored):
                        training = title.format(joined(planned.train_sites))
                        return [View(site, labels[site], training, scored)]
        return []

    by_site = [first(site, OWN) + first(site, FOREIGN) for site in sites]
    if sum(map(len, by_site)) > MOST_VIEWS:
        by_site = [at_site[-1:] for at_site in by_site]
    return [view for at_site in by_site for view in at_site][:MOST_VIEWS]


def panels(chosen: list[View], drawable: set[Key]) -> list[tuple[View, Key]]:
    """The results to draw one to a panel. If they are too many, the first models stay."""
    pairs = [(view, key) for view in chosen for key in view.keys if key in drawable]
    kept = sorted(pairs, key=lambda pair: pair[0].keys.index(pair[1]))[:MOST_PANELS]
    return [pair for pair in pairs if pair in kept]


def tested_stays(result: Result, site: str) -> pd.DataFrame:
    """A site's test rows in the first repeat, by position, with `site` as core.stays has it."""
    task = result.task
    return task.rows.iloc[task.tested_positions(site)].assign(site=task.site(site).whole)


def by_outcome(rows: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    """At most so many rows of each outcome, at random, so that a rare one is kept whole."""
    return rows.sample(frac=1, random_state=seed).groupby("label").head(most).sort_index()


def require_one_row_a_stay(result: Result) -> None:
    if result.task.rows.duplicated(["site", "stay_id"]).any():
        raise NotApplicable("it needs one prediction a stay, and this task has several.")


def require_whole_cohort(result: Result) -> None:
    if "sampling_weight" in result.task.rows:
        raise NotApplicable("it needs the whole cohort, and this one is a weighted sample.")
