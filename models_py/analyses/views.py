"""Which of a run's results an analysis covers. Sizes and order decide, never test scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from models_py.analyses.answer.options import OF_AN_EXTERNAL_MODEL
from models_py.analyses.bench import NotApplicable
from models_py.analyses.focus import Focus
from models_py.analyses.presenting import some_of
from models_py.analyses.report.drawing import site_labels
from models_py.base.privacy import withholding
from models_py.comparison.given import AS_GIVEN
from models_py.comparison.plan import Comparison
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.sites import joined, largest_first
from models_py.comparison.strategies import STRATEGIES

MOST_VIEWS = 12
MOST_PANELS = 24
ON_ONE_LINE = 1000  # letters
CORRECTED = set(OF_AN_EXTERNAL_MODEL) - {"adopt"}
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
    leading: tuple[Key, ...] = ()  # those of them that a short report speaks of
    awaits_correction: bool = False  # the answer is to correct the leading one

    @property
    def title(self) -> str:
        return f"{self.site_label}\n{self.training}"

    def model_title(self, result: Result, key: Key) -> str:
        training = "recalibrated" if key.strategy == "recalibrated" else self.training
        return f"{result.models[key.model].label}, {training}"

    def panel_title(self, result: Result, key: Key) -> str:
        return f"{self.site_label}\n{self.model_title(result, key)}"

    def place(self, result: Result, key: Key) -> str:
        """For a sentence."""
        return f"at {self.site} ({self.model_title(result, key)})"


def views(result: Result) -> list[View]:
    """At each site, largest first, the models from elsewhere and, if there is room, its own."""
    if not (found := _trained_views(result)):
        raise NotApplicable(f"it needs a result of one of {', '.join(OWN | FOREIGN)}.")
    return found


def views_of_predictions(result: Result, points_under: str = "recalibrated") -> list[View]:
    """For what needs no fitted model. Of a validation, they are the given models alone."""
    if not (given := result.settings.given):
        return _trained_views(result)
    labels, found = site_labels(result.task.sites, ON_ONE_LINE), []
    strategies = {name: points_under if given[name].is_points else AS_GIVEN for name in given}
    for site in largest_first(result.task.sites):
        keys = (Key(name, strategy, "", site.name) for name, strategy in strategies.items())
        if scored := tuple(key for key in keys if key in result.scored):
            found.append(View(site.name, labels[site.name], "as given", scored))
    return found[:MOST_VIEWS]


def views_in_focus(
    result: Result, foci: Mapping[str, Focus], points_under: str = "recalibrated"
) -> list[View]:
    """Those, led by the given models or else by the model that each site's answer rests on."""
    usual = views_of_predictions(result, points_under)
    if result.settings.given:
        return [replace(view, leading=view.keys) for view in usual]
    found = []
    for site, label in {view.site: view.site_label for view in usual}.items():
        lead = foci[site].lead
        if not _may_cover(result, result.plan.comparison_of(lead)):
            found += [replace(view, leading=view.keys) for view in usual if view.site == site]
            continue
        at_site = [
            replace(view, leading=tuple(key for key in view.keys if _is_same(result, key, lead)))
            for view in usual
            if view.site == site
        ]
        if not any(view.leading for view in at_site):
            at_site.append(View(site, label, _training(lead), (lead,), (lead,)))
        is_corrected = foci[site].option in CORRECTED and result.plan.comparison_of(lead).is_plain
        found += [replace(view, awaits_correction=is_corrected) for view in at_site]
    return found


@withholding(True)  # so that both copies cover the same
def _may_cover(result: Result, planned: Comparison) -> bool:
    return not planned.shows_a_hidden_rate(result.task)


def _is_same(result: Result, key: Key, other: Key) -> bool:
    """Two plain strategies can come to the same training sites."""
    is_plain = result.plan.comparison_of(other).is_plain
    return key == (other._replace(strategy=key.strategy) if is_plain else other)


def _training(key: Key) -> str:
    if title := (OWN | FOREIGN).get(key.strategy):
        return title.format(key.train_sites)
    return f"{STRATEGIES[key.strategy].label} from {key.train_sites}"


def leading_models(result: Result, chosen: Sequence[View]) -> str:
    """A sentence that names the models of a section's findings."""
    sites: dict[str, list[str]] = {}
    for view in chosen:
        for key in view.leading:
            sites.setdefault(view.model_title(result, key), []).append(view.site)
    everywhere = len({view.site for view in chosen})
    named = (
        title if len(names) == everywhere else f"{title} (at {some_of(names)})"
        for title, names in sites.items()
    )
    return f"{'Model' if len(sites) == 1 else 'Models'}: {'; '.join(named)}."


def before_correction(chosen: Sequence[View]) -> list[str]:
    """A sentence, if the answer advises one that a section's figures do not have."""
    sites = list(dict.fromkeys(view.site for view in chosen if view.awaits_correction))
    return [f"At {some_of(sites)}, this is before the advised correction."] if sites else []


def _trained_views(result: Result) -> list[View]:
    size = {site.name: site.cohort_rows for site in result.task.sites}
    labels = site_labels(result.task.sites, ON_ONE_LINE)
    sites = sorted({key.test_site for key in result.scored}, key=lambda name: (-size[name], name))
    comparisons = sorted(
        (planned for planned in result.plan.comparisons if _may_cover(result, planned)),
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
    if result.task.has_repeated_stays:
        raise NotApplicable("it needs one prediction a stay, and this task has several.")


def require_whole_cohort(result: Result) -> None:
    if "sampling_weight" in result.task.rows:
        raise NotApplicable("it needs the whole cohort, and this one is a weighted sample.")
