"""What a fitted model loses when inputs go missing: at random, and one input at a time."""

from collections.abc import Iterator
from itertools import islice
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from models_py.analyses.bench import NEEDS_A_LEARNER, Bench, NotApplicable
from models_py.analyses.inputs import blanked, inputs_of
from models_py.analyses.presenting import method, narrow_table, span
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Block, Picture, Section, Table
from models_py.analyses.report.drawing import canvas, line_styles
from models_py.analyses.views import View, by_outcome, tested_stays, views
from models_py.comparison.metrics.ranking import auroc_within_fold
from models_py.comparison.metrics.scored_rows import ScoredRows
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.comparison.result import Result
from models_py.learning.recipe import Fitted
from models_py.learning.rows import Rows

LABEL = "When inputs are missing"
SHARES = np.arange(11) / 10
MOST_ROWS = 1000  # of each outcome, at each site
VALUES_AT_ONCE = 10_000_000
AUROCS_AT_ONCE = 16
INPUTS_LISTED = 3
METHOD = (
    "The fitted models are tested again, unchanged, with inputs removed. An input goes with all "
    "its summaries and all that is computed from it, as if it had never been charted. AUROC is "
    f"taken within folds, on at most {MOST_ROWS:,} test rows of each outcome, so it can differ "
    "from the main results."
)


def run(bench: Bench) -> Section:
    result, settings = bench.result, bench.result.settings
    chosen = views(result)
    networks = [name for name, model in result.models.items() if model.reads_sequences]
    keys = [key for view in chosen for key in view.keys if not result.models[key.model].score]
    keys = [key for key in keys if key.model not in networks]
    if not keys:
        raise NotApplicable(NEEDS_A_LEARNER)
    arguments = []
    for key in keys:
        sample = by_outcome(tested_stays(result, key.test_site), MOST_ROWS, settings.seed).index
        parts = [(model, np.intersect1d(sample, rows)) for model, rows in bench.behind(key)]
        folds = [(model, bench.rows(key.model)[rows]) for model, rows in parts if len(rows)]
        arguments.append((key, folds, settings.missing_draws, settings.seed))
    by_result = bench.map(_measure, arguments, "Removing inputs")
    tables = zip(*by_result, strict=True)
    at_random, one = (pd.concat(parts, ignore_index=True) for parts in tables)
    labels = {key.model: result.models[key.model].label for key in keys}
    finding = _finding(result, at_random, chosen)
    notes = [f"This does not apply to sequence models: {', '.join(networks)}."] if networks else []
    blocks: list[Block] = [
        finding,
        _draw(at_random, chosen, labels, finding),
        _costliest(result, one, chosen),
        method(METHOD, *notes),
    ]
    return Section(LABEL, blocks, {"at_random": at_random, "one_input": one})


def _measure(
    key: Key, folds: list[tuple[Fitted, Rows]], draws: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    _, first_rows = folds[0]
    inputs = inputs_of(first_rows.features.columns, first_rows.records)
    shares = [0.0, 1.0, *np.tile(SHARES[1:-1], draws)]
    risks = []
    for fold, (model, rows) in enumerate(folds):
        generator = np.random.default_rng([seed, fold])
        risks.append(_risks(model, rows, inputs, _losses(rows, len(inputs), shares, generator)))
    facts = pd.concat(rows.facts.assign(fold=fold) for fold, (_, rows) in enumerate(folds))
    batches = np.array_split(np.hstack(risks), ceil(len(risks[0]) / AUROCS_AT_ONCE))
    aurocs = np.concatenate([_aurocs(facts, batch) for batch in batches])
    drawn = pd.Series(aurocs[: len(shares)]).groupby(pd.Index(shares, name="missing"))
    at_random = drawn.agg(auroc="mean", sd="std").fillna({"sd": 0}).reset_index()
    one = pd.DataFrame({"input": inputs, "auroc": aurocs[len(shares) :]})
    at_random, one = (
        pd.DataFrame([key] * len(table)).join(table.assign(change=table["auroc"] - aurocs[0]))
        for table in (at_random, one)
    )
    return at_random, one


def _losses(
    rows: Rows, inputs: int, shares: list[float], generator: np.random.Generator
) -> Iterator[np.ndarray]:
    """Which inputs each row loses: at each share in turn, and then each input alone."""
    shape = (len(rows.facts), inputs)
    yield from (generator.random(shape) < share for share in shares)
    yield from (np.broadcast_to(lost, shape) for lost in np.eye(inputs, dtype=bool))


def _risks(
    model: Fitted, rows: Rows, inputs: list[str], losses: Iterator[np.ndarray]
) -> np.ndarray:
    """A row for each loss. Many are stacked, as a call to a model costs more than its rows."""
    risks = []
    while batch := list(islice(losses, max(VALUES_AT_ONCE // rows.features.size, 1))):
        copies = pd.concat([rows.features] * len(batch), ignore_index=True)
        is_lost = pd.DataFrame(np.concatenate(batch), columns=inputs)
        risks.append(model.risk(blanked(copies, is_lost, rows.records)).reshape(len(batch), -1))
    return np.concatenate(risks)


def _aurocs(facts: pd.DataFrame, risks: np.ndarray) -> np.ndarray:
    """For each row of risks. Each stands as one patient, whom one resample draws alone."""
    copy, row = np.indices(risks.shape).reshape(2, -1)
    table = facts.filter(["label", "fold", "sampling_weight"]).iloc[row]
    # Equal rows must tie, and matrix products can part them in the last digit.
    rows = ScoredRows(table.assign(prediction=risks.ravel().round(6), patient=copy), len(risks))
    with np.errstate(invalid="ignore"):
        return auroc_within_fold(rows)["auroc_within_fold"](np.eye(len(risks)))


def _finding(result: Result, at_random: pd.DataFrame, chosen: list[View]) -> str:
    change = at_random[at_random["missing"] == 0.5].set_index(RESULT_KEY)["change"].to_dict()
    lost = {
        view.place(result, key): -change[key]
        for view in chosen
        for key in view.keys
        if key in change
    }
    return (
        "With half of each patient's inputs removed at random, the AUROC that is lost is "
        f"{span(lost, '{:z.2f}'.format)}."
    )


def _draw(
    at_random: pd.DataFrame, chosen: list[View], labels: dict[str, str], finding: str
) -> Picture:
    styles, curves = line_styles(list(labels.values())), dict(list(at_random.groupby(RESULT_KEY)))
    with canvas(len(chosen), sharey=True) as page:
        for axes, view in zip(page.panels, chosen, strict=True):
            for key in (key for key in view.keys if key in curves):
                curve, style = curves[key], styles[labels[key.model]]
                axes.plot(curve["missing"], curve["auroc"], **style)
                low, high = curve["auroc"] - curve["sd"], curve["auroc"] + curve["sd"]
                axes.fill_between(curve["missing"], low, high, color=style["color"], alpha=0.15)
            axes.set(title=view.title, xlabel="Inputs removed", ylabel="AUROC")
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        page.legend(styles)
        return page.picture(
            "robustness",
            "AUROC as inputs are removed at random, on top of those already missing. Bands are "
            "one standard deviation over the draws, not confidence intervals.",
            finding,
        )


def _costliest(result: Result, one: pd.DataFrame, chosen: list[View]) -> Table:
    by_result, label = dict(list(one.groupby(RESULT_KEY))), result.task.records.concept_label

    def in_words(lines: pd.DataFrame) -> str:
        worst = lines[lines["change"].round(3) < 0].nsmallest(INPUTS_LISTED, "change")
        pairs = zip(worst["input"], worst["change"], strict=True)
        return "; ".join(f"{label(name)} ({-change:.3f})" for name, change in pairs) or "none"

    records = [
        (view.site_label, view.model_title(result, key), in_words(by_result[key]))
        for view in chosen
        for key in view.keys
        if key in by_result
    ]
    return narrow_table(
        "The inputs whose complete loss lowers the AUROC most. At a small hospital their order is "
        "largely chance.",
        pd.DataFrame(records, columns=["Hospital", "Model", "Input (AUROC lost)"]),
        ["Hospital", "Model"],
    )


ROBUSTNESS = AnalysisSpec(label=LABEL, run=run)
