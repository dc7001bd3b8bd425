"""The report's section on all test sites together."""

from collections.abc import Iterator, Sequence

import pandas as pd

from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.drawing import site_labels
from models_py.analyses.report.forest import forest_plot
from models_py.analyses.report.pooled import (
    AUROC,
    ShownMetric,
    SummaryLine,
    metrics_of_risks,
    summary_lines,
)
from models_py.analyses.report.ranks import method_label, scope_label
from models_py.base.privacy import WITHHELD
from models_py.comparison.across_sites import ANY_SOURCE, FEWEST_EXPECTED
from models_py.comparison.result import Result
from models_py.comparison.statistics.pooling import FEWEST_FOR_NEXT, FEWEST_TO_POOL
from models_py.comparison.strategies import STRATEGIES

MOST_SITES_NAMED = 6
FALSE_ALARM = 0.05
# The forest plot is of the first of these that ran, or else of any other.
DRAWN_FIRST = ("leave_one_out", "external")
ON_THE_MEAN = (
    "The mean AUROC counts each test site once; of sites that may share patients, only the larger."
)
ON_POOLING = (
    "A pooled value is that of a typical site, and allows for real differences between sites. "
    "“Further site” is the range in which the true value at another site like these would fall "
    f"95 times in 100. It needs {FEWEST_FOR_NEXT} sites."
)
ON_RISKS = (
    "Calibration and net benefit are pooled over the sites large enough to expect "
    f"{FEWEST_EXPECTED} patients with the outcome, and as many without. Calibration is left out "
    "for models that learnt from their test site, where it is right by construction. Models "
    "trained on all other sites err upwards at some and downwards at others, so their pooled "
    "observed/expected is near 1 however much the sites differ: judge them by the further site."
)
RISKS_NOT_POOLED = (
    f"Calibration and net benefit are not pooled. That needs {FEWEST_TO_POOL} test sites, for one "
    f"source, that are large enough to expect {FEWEST_EXPECTED} patients with the outcome and as "
    "many without, and that no site of that size has too few to be scored."
)


def across_sections(result: Result) -> dict[str, Section]:
    lines = list(summary_lines(result))
    overall = [line for line in lines if line.source == ANY_SOURCE]
    if not overall:
        return {}
    is_pooled = any(line.pooled for line in overall)
    blocks: list[str | Table | Picture] = [
        f"{ON_THE_MEAN} {ON_POOLING}" if is_pooled else ON_THE_MEAN,
        _auroc_table(result, overall),
        *_differences(result),
    ]
    metrics = metrics_of_risks(result)
    if of_risks := [line for line in lines if _pooled_in(line, metrics)]:
        blocks += [ON_RISKS, _risk_table(result, of_risks, metrics)]
        blocks.append(_forest(result, of_risks, metrics))
    elif is_pooled:
        blocks.append(RISKS_NOT_POOLED)
    return {"summary": Section("Across sites", blocks)}


def _pooled_in(line: SummaryLine, metrics: Sequence[ShownMetric]) -> list[ShownMetric]:
    return [metric for metric in metrics if metric.name in line.pooled]


def _auroc_table(result: Result, lines: Sequence[SummaryLine]) -> Table:
    records = []
    for line in lines:
        record = _names(result, line, line.test_sites)
        record["Mean AUROC"] = line.mean_auroc.text(AUROC.digits)
        if pooled := line.pooled.get(AUROC.name):
            record["Pooled AUROC"] = pooled.estimate.text(AUROC.digits)
            if pooled.further_site:
                record["Further site"] = pooled.further_site.interval(AUROC.digits)
        records.append(record)
    return Table("AUROC, with 95% intervals", pd.DataFrame(records).fillna(""))


def _risk_table(
    result: Result, lines: Sequence[SummaryLine], metrics: Sequence[ShownMetric]
) -> Table:
    records = []
    for line in lines:
        present = _pooled_in(line, metrics)
        record = _names(result, line, line.pooled[present[0].name].test_sites)
        record |= {metric.title: "" for metric in metrics}
        for metric in present:
            pooled = line.pooled[metric.name]
            text = pooled.estimate.text(metric.digits)
            if pooled.further_site:
                text += f"; further site {pooled.further_site.interval(metric.digits)}"
            record[metric.title] = WITHHELD if pooled.is_withheld else text
        records.append(record)
    cells = pd.DataFrame(records)
    cells = cells.loc[:, (cells != "").any()]
    return Table("Pooled calibration and net benefit, with 95% intervals", cells)


def _forest(
    result: Result, lines: Sequence[SummaryLine], metrics: Sequence[ShownMetric]
) -> Picture:
    preferred = (line for strategy in DRAWN_FIRST for line in lines if line.strategy == strategy)
    first = next(preferred, lines[0])
    drawn = [
        line for line in lines if (line.strategy, line.source) == (first.strategy, first.source)
    ]
    return forest_plot(
        result, drawn, [AUROC, *_pooled_in(first, metrics)], _training(result, first)
    )


def _differences(result: Result) -> Iterator[str | Table]:
    tests = result.tests[result.tests["p_holm"].notna()]
    if tests.empty:
        return
    method = (
        "Models and strategies were compared in AUROC by paired t-tests over the sites, where such "
        f"a test holds. With Holm's adjustment for the number of tests ({len(tests)}),"
    )
    records = []
    for _, test in tests[tests["p_holm"] < FALSE_ALARM].iterrows():
        pair = [method_label(result, test["compares"], test[side]) for side in ("first", "second")]
        higher, lower = pair if test["difference"] > 0 else reversed(pair)
        records.append(
            {
                "Compared": scope_label(result, test),
                "Higher": higher,
                "Lower": lower,
                "By": f"{abs(test['difference']):.3f}",
                "Adjusted p": "< 0.001" if test["p_holm"] < 0.001 else f"{test['p_holm']:.2g}",
            }
        )
    if records:
        yield f"{method} the pairs below differ. The others may, but these sites cannot show it."
        yield Table("Differences in mean AUROC", pd.DataFrame(records))
    else:
        yield f"{method} no pair was found to differ. That does not show that they are equal."


def _names(result: Result, line: SummaryLine, test_sites: Sequence[str]) -> dict[str, str]:
    sites = [result.task.site(name) for name in test_sites]
    tested_at = ", ".join(site_labels(sites, 200).values())
    if len(sites) > MOST_SITES_NAMED:
        has_synthetic = any(site.is_synthetic for site in sites)
        tested_at = f"{len(sites)} sites" + (", synthetic ones included" if has_synthetic else "")
    return {
        "Training": _training(result, line),
        "Model": result.models[line.model].label,
        "Tested at": tested_at,
    }


def _training(result: Result, line: SummaryLine) -> str:
    label = STRATEGIES[line.strategy].label
    if line.source == ANY_SOURCE:
        return label
    return f"{label}, from {site_labels(result.task.sites, 200)[line.source]}"
