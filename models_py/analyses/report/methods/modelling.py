"""The methods' second half: how models were trained, tested and compared."""

from collections.abc import Collection

from models_py.analyses.report.drawing import as_percent
from models_py.analyses.report.methods.study import develops
from models_py.analyses.report.methods.wording import Paragraphs, Topic, listed, paragraph
from models_py.comparison.bootstrap import hospitals_of
from models_py.comparison.cautions import unsampled_models
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.result import Result
from models_py.comparison.strategies import STRATEGIES
from models_py.learning.options import parsed_rule

THRESHOLDS = {
    "youden": "the risk with the highest Youden index",
    "f1": "the risk with the highest F1 score",
    "specificity": "the risk that gave a specificity of {share}",
    "sensitivity": "the risk that gave a sensitivity of {share}",
    "risk": "a risk of {share}",
    "points": "{value:g} points",
}


def modelling_paragraphs(result: Result, record: dict, shown: Collection[str]) -> Paragraphs:
    """`shown` names the report's sections."""
    versions = [f"{name} {version}" for name, version in record["versions"].items()]
    return {
        Topic.PREPARATION: [_preprocessing(result.settings)] if develops(result) else [],
        Topic.MODELS: [
            paragraph(f"{model.label}.", model.description) for model in result.models.values()
        ],
        Topic.TRAINING: _training(result, shown),
        Topic.VALIDATION: [_validation(result)],
        Topic.IMBALANCE: [_imbalance(result, record["training_rows"])],
        Topic.OUTPUT: [_output(result)],
        Topic.PERFORMANCE: _performance(result, record["resamples"]),
        Topic.FAIRNESS: [_fairness(shown)],
        Topic.SOFTWARE: [f"The analysis ran with these versions: {listed(versions)}."],
    }


def _preprocessing(settings: ComparisonOptions) -> str:
    options = paragraph(
        settings.max_missing is not None
        and f"Training rows with over {settings.max_missing:.0%} of features missing were dropped.",
        settings.trim
        and f"Values in the lowest and highest {settings.trim:g}% were set to missing.",
        settings.max_correlation
        and f"Of features correlated above {settings.max_correlation}, one was kept.",
        settings.select == "top"
        and f"The top {settings.top_features} features were selected on repeated small samples.",
        settings.select == "backward" and "Features were selected by backward elimination.",
        settings.impute == "median" and "Missing values were filled with the median.",
        settings.impute == "knn"
        and "Missing values were filled from the five nearest training rows.",
        settings.indicators and "Missing values had indicators.",
        settings.indicators is False and "Missing values had no indicators.",
        settings.scale and "Values were standardised.",
        settings.scale is False and "Values were not standardised.",
        settings.tune and f"Settings were tuned on validation AUROC by {settings.tune} search.",
    )
    usual = "Missing values and scaling were handled as each model's description says"
    return f"{usual}, except as follows. {options}" if options else f"{usual}."


def _training(result: Result, shown: Collection[str]) -> list[str]:
    settings = result.settings
    with_results = {key.strategy for key in result.scored}
    strategies = [STRATEGIES[name] for name in settings.strategies if name in with_results]
    shares_a_model = any(
        planned.test_site in training.sites and len(training.sites) > 1
        for planned in result.plan.comparisons
        for training in planned.training_sets
    )
    intercepts = (
        "A model trained on the test site together with others was then given an intercept for "
        "that site, from its training rows, shrunk towards 0 where they hold few events."
        if settings.site_intercepts
        else "A model trained on several sites had no intercept for each, so its risks may be too "
        "high at one and too low at another."
    )
    details = paragraph(
        "Every result is for one test site.",
        shares_a_model and intercepts,
        "recalibrated" in settings.strategies and f"Recalibration was {settings.recalibration}.",
        "answer" in shown
        and "The advice to a hospital compared its options by expected log loss on training "
        "patients, with a margin for those that take more work. Patients who were set aside then "
        "served to check it, where there were enough, and to rule out using a miscalibrated model "
        "unchanged.",
    )
    return [*(paragraph(f"{about.label}.", about.description) for about in strategies), details]


def _validation(result: Result) -> str:
    settings = result.settings
    return paragraph(
        f"Patients were split into {settings.folds} folds by a hash of their identifier (seed "
        f"{settings.seed})."
        if settings.test_from_year is None
        else f"Stays from {settings.test_from_year} on were tested. Models were trained on earlier "
        "stays of other patients. Stays of unknown year were not used.",
        settings.five_by_five
        and "One fold was held out for testing at every site. Five models were trained, each on "
        "four fifths of the other patients. Each metric is the mean of the five.",
        settings.holdout
        and "One fold was held out for testing at every site, and models were trained on the "
        "others.",
        settings.cross_fits
        and "Where training included the test site, each fold was scored by a model trained on "
        "the other folds. Where the training sites shared no patient with it, one model was "
        "trained on all their rows.",
        # Who taught a given model is not known.
        settings.cross_fits
        and not settings.given
        and "Every prediction thus comes from a model that never saw that patient.",
        settings.repeats > 1
        and f"This was done {settings.repeats} times with different folds. Each metric is the mean "
        "of the repeats.",
        "All models and strategies share their test rows. Preprocessing, selection, tuning, early "
        "stopping, recalibration and thresholds used training rows only.",
    )


def _imbalance(result: Result, most_rows: int | None) -> str:
    unsampled = ", ".join(unsampled_models(result.task, result.models, result.settings))
    return paragraph(
        f"A model with over {most_rows:,} training rows learnt from a seeded random sample of that "
        "many: all rows with the rarer outcome, up to half of the sample, and the rest with the "
        "other. Its log-odds were then shifted back to the outcome rate (King and Zeng 2001). Test "
        f"rows were not sampled{unsampled and f', nor the training rows of {unsampled}'}."
        if most_rows
        else "The evaluation did not resample to balance the outcome.",
        "Any resampling within the cohort or a model is given in its description.",
        result.settings.tune
        and "Where tuning chose balanced class weights, risks were moved back to the outcome rate.",
    )


def _output(result: Result) -> str:
    thresholds = [
        THRESHOLDS[kind].format(share=as_percent(value), value=value)
        for kind, value in map(parsed_rule, result.settings.threshold_rules)
    ]
    return paragraph(
        "Models gave a risk between 0 and 1.",
        any(model.gives_no_risks for model in result.models.values())
        and "A score in points has a risk only once it is recalibrated.",
        thresholds and f"Alerts were set at {listed(thresholds)}.",
    )


def _performance(result: Result, resamples: int) -> list[str]:
    task, settings = result.task, result.settings
    by_hospital = [
        site.name for site in task.sites if hospitals_of(task.tested_rows(site.name)) is not None
    ]
    risks = listed(map(as_percent, settings.net_benefit_at))
    measures = paragraph(
        "Discrimination was measured by the areas under the receiver operating characteristic "
        "curve (AUROC) and the precision-recall curve (AUPRC), calibration by its slope, its "
        "intercept and the ratio of observed to expected outcomes, and overall accuracy by the "
        "Brier score.",
        risks and f"Clinical usefulness was measured by net benefit, at a risk of {risks}.",
        "random_effects" in set(result.summary["average"])
        and "Results were pooled over sites by random-effects meta-analysis, with Paule and "
        "Mandel's estimate of the variance between sites.",
    )
    intervals = paragraph(
        f"The 95% intervals are percentiles of {resamples:,} resamples of the test site's patients"
        + (f", or of its hospitals at {listed(by_hospital)}." if by_hospital else "."),
        "They describe the models that were fitted. Whether two intervals overlap is not a test of "
        "the difference.",
        settings.cross_fits
        and "Where each fold had its own model, the AUROC compares patients within a fold, since "
        "those models differ in level. The intervals are then widened by a factor from simulation, "
        "as each test patient also taught the other folds' models.",
    )
    return [measures, intervals]


def _fairness(shown: Collection[str]) -> str:
    if "fairness" in shown or "subgroups" in shown:
        return "Performance was compared between the groups of patients that were large enough."
    return "Fairness was not assessed: no groups of sex, age or ethnicity could be compared."
