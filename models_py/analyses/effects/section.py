"""Feature effects side by side per site, and the features that the sites disagree on."""

import pandas as pd

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.effects.disagreement import disagreement
from models_py.analyses.effects.side_by_side import model_section
from models_py.analyses.effects.slopes import site_effects
from models_py.analyses.effects.subjects import has_enough, learners
from models_py.analyses.effects.wording import ranking_blocks, title
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Section
from models_py.base.privacy import SMALLEST_SHOWN
from models_py.comparison.sites import independent, largest_first

LABEL = "Feature effects by site"

DRAWN = 6
MOST_SITES_DRAWN = 12


def run(bench: Bench) -> Section:
    task, seed = bench.result.task, bench.result.settings.seed
    models = learners(bench, in_part=True)
    rows = bench.rows(models[0]).with_only(list(task.features.columns))
    positions = {site.name: task.training_positions(site.name) for site in task.sites}
    sites = largest_first(site for site in task.sites if has_enough(rows, positions[site.name]))
    if not sites:
        raise NotApplicable(
            f"no site has {SMALLEST_SHOWN} patients with the outcome and {SMALLEST_SHOWN} without."
        )
    compared = independent(sites)
    terms = site_effects(rows, {site: positions[site] for site in compared}, seed)
    ranking = disagreement(terms)

    # The top of many features crosses by chance too, so each panel says which it is.
    titles = {
        row["feature"]: title(row, task.records) for row in ranking[:DRAWN].to_dict("records")
    }
    if not titles:  # nothing to compare: the strongest effects instead
        strength = {
            term.feature: max(effect.slope**2 / effect.variance for effect in term.at.values())
            for term in terms
            if term.at
        }
        strongest = task.records.by_concept(sorted(strength, key=lambda name: -strength[name]))
        titles = {
            columns[0]: task.records.concept_label(concept)
            for concept, columns in list(strongest.items())[:DRAWN]
        }
    blocks: list = list(ranking_blocks(ranking, compared, task.records))
    if others := sorted(set(positions) - set(compared)):
        blocks.append(
            "Not in the ranking, for too few patients with either outcome or for sharing patients "
            f"with a larger site: {', '.join(others)}."
        )
    if len(sites) > MOST_SITES_DRAWN:
        blocks.append(f"The {MOST_SITES_DRAWN} largest sites are drawn.")
    largest = sorted(site.name for site in sites[:MOST_SITES_DRAWN])
    drawn = {name: positions[name] for name in largest}
    sections = {name: model_section(bench, name, drawn, titles) for name in models if titles}
    data = {"disagreement": ranking}
    for table in ("curves", "coefficients", "importances"):
        by_model = [
            section.data[table].assign(model=name)
            for name, section in sections.items()
            if table in section.data
        ]
        if by_model:
            data[table] = pd.concat(by_model, ignore_index=True)
    return Section(LABEL, [*blocks, *sections.values()], data)


EFFECTS = AnalysisSpec(label=LABEL, run=run)
