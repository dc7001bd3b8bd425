"""The methods' first half: who was studied, and what was predicted from what."""

from models_py.analyses.report.drawing import site_labels
from models_py.analyses.report.methods.wording import (
    Paragraphs,
    Topic,
    listed,
    paragraph,
    within_sentence,
)
from models_py.comparison.result import Result
from models_py.comparison.task import Task

MOST_NAMED = 60
SOURCES = {
    "mimic_iv": "MIMIC-IV",
    "mimic_iii": "MIMIC-III",
    "mimic_iv_ed": "MIMIC-IV-ED",
    "eicu": "eICU",
    "hirid": "HiRID",
    "aumc": "AmsterdamUMCdb",
    "omop": "OMOP",
    "clif": "CLIF",
}


def study_paragraphs(result: Result) -> Paragraphs:
    return {
        Topic.DATA: [_design(result), _preparation(result.task)],
        Topic.PARTICIPANTS: [_participants(result.task)],
        Topic.OUTCOME: [_outcome(result)],
        Topic.PREDICTORS: [_predictors(result.task)] if develops(result) else [],
    }


def develops(result: Result) -> bool:
    """Whether any model was trained from nothing, rather than given."""
    return not all(model.given for model in result.models.values())


def _design(result: Result) -> str:
    task, settings = result.task, result.settings
    subject = within_sentence(task.description.title) or settings.task
    if not settings.given:
        aim = f"Models of {subject} were developed and evaluated"
    else:
        beside = ", and compared with new ones" if develops(result) else ""
        aim = f"Existing models of {subject} were validated{beside}"
    labels = site_labels(task.sites, width=1000)
    sites = [
        labels[site.name] + (f" ({SOURCES[site.format]} format)" if site.format in SOURCES else "")
        for site in task.sites
    ]
    count = "one site" if len(sites) == 1 else f"{len(sites)} sites"
    return paragraph(
        f"{aim}, with data from {count}: {listed(sites).replace(') (', ', ')}.",
        any(site.is_synthetic for site in task.sites)
        and "A synthetic site holds no real patient, and its results say nothing about any.",
        settings.site_by
        and f"Sites were divided by {settings.site_by.removesuffix('_id').replace('_', ' ')}. The "
        "patients of one that was held out were dropped from the others' training rows.",
    )


def _preparation(task: Task) -> str:
    if task.frame_columns is not None:
        return "The rows were given as a data frame, and used as they were."
    variables = ", ".join(f"{name} = {value}" for name, value in task.variables.items())
    return paragraph(
        "Each site was mapped to one schema, with common units and plausible bounds.",
        f"The build's variables were {variables}; the others had their defaults."
        if variables
        else "No variable of the build that shapes this task was set.",
    )


def _participants(task: Task) -> str:
    criteria = task.attrition.drop_duplicates("step").sort_values("step")["criterion"]
    return paragraph(
        task.description.who and f"The study included {within_sentence(task.description.who)}.",
        len(criteria) and f"The cohort's criteria, in order, were: {'; '.join(criteria)}.",
        "sampling_weight" in task.rows
        and "Rows are a sample, and metrics weight them to the population.",
        "All sites share the task's criteria and features." if len(task.sites) > 1 else "",
        "No sample size was calculated.",
    )


def _outcome(result: Result) -> str:
    task, about = result.task, result.task.description
    source = f"cohorts.{result.settings.task}" if task.frame_columns is None else "the data frame"
    by_site = "; ".join(f"{site}: {name}" for site, name in task.label_definitions.items())
    return paragraph(
        f"The outcome was {within_sentence(about.outcome) or f'the label of {source}'}.",
        about.when and f"It was predicted {within_sentence(about.when)}.",
        by_site and f"It was defined at {by_site}.",
        task.labels_differ and "The sites do not share the outcome's definition.",
    )


def _predictors(task: Task) -> str:
    names = list(task.is_recorded.columns)
    concepts = [task.records.concept_label(concept) for concept in task.records.by_concept(names)]
    named = [within_sentence(label) for label in dict.fromkeys(concepts)]
    if len(named) > MOST_NAMED:
        named = [*named[:MOST_NAMED], f"{len(named) - MOST_NAMED} more"]
    has_windows = any(task.records[name].is_window for name in names)
    by_times: dict[str, list[str]] = {}
    for site in {site.whole: site for site in task.sites}.values() if has_windows else ():
        by_times.setdefault(site.result_times, []).append(site.whole)
    times = "; ".join(f"{kind} at {listed(sites)}" for kind, sites in by_times.items())
    count = (
        "was one candidate feature" if len(names) == 1 else f"were {len(names)} candidate features"
    )
    return paragraph(
        f"There {count}" + (f", from {listed(named)}." if named else "."),
        has_windows
        and "Measurements and treatments were summarised over windows of time that ended by the "
        "prediction.",
        times and f"The times at which laboratory results became known were {times}.",
    )
