"""The report's section on many small hospitals."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from models_py.analyses.hospitals.comparing import ComparedHospitals
from models_py.analyses.hospitals.estimates import FALSE_ALARM
from models_py.analyses.hospitals.funnel import LIMITS, OWN_POINTS, funnel_plot
from models_py.analyses.hospitals.held_out import GROUPS
from models_py.analyses.presenting import method, narrow_table
from models_py.analyses.report.blocks import Block, Section, Table
from models_py.analyses.report.tables import Estimate
from models_py.base.privacy import is_visible, is_withholding

HEADING = "Hospital by hospital"
MOST_LISTED = 30
METHOD = (
    f"Hospitals were held out in {GROUPS} groups, so that each one's risks come from a model that "
    "never saw it or its patients. Expected outcomes are those of the average hospital, for "
    "patients with these risks. A small hospital's observed/expected is mostly chance, so its best "
    "estimate is shrunk towards the others', the more so the smaller it is and the less they "
    "differ. A hospital's size is its expected events, less an allowance for repeated patients, "
    "sampling and the noise in the model."
)
NO_VERDICT = (
    "This says where the model needs another level of risk. It is no verdict on care: case mix and "
    "charting that the model does not see count too."
)
WHERE = "analyses/hospitals_estimates.csv has every hospital. It is exact, and not for sharing."


def hospital_sections(comparisons: Sequence[ComparedHospitals]) -> dict[str, Section]:
    if not comparisons:
        return {}
    blocks: list[Block] = [*map(spread_sentence, comparisons), NO_VERDICT]
    for number, (_, group) in enumerate(groupby(comparisons, lambda one: one.site), start=1):
        by_model = list(group)
        finding = " ".join(map(spread_sentence, by_model))
        blocks.append(funnel_plot(by_model, f"funnel_{number}", finding))
    if outliers := [line for compared in comparisons for line in _outliers(compared)]:
        caption = "Hospitals that stand out from the rest, of those that have a point"
        caption += f": the first {MOST_LISTED}." if len(outliers) > MOST_LISTED else "."
        cells = pd.DataFrame(outliers[:MOST_LISTED])
        blocks.append(narrow_table(caption, cells, ["Hospital", "Model"], "hospitals_outliers"))
    estimates, spreads = [], []
    for compared in comparisons:
        names = {"model": compared.model, "site": compared.site}
        hospitals = compared.estimates.hospitals.drop(columns="may_be_shown")
        estimates += [names | row for row in hospitals.to_dict("records")]
        spreads.append(names | compared.estimates.spread)
    data = {"estimates": pd.DataFrame(estimates), "spread": pd.DataFrame(spreads)}
    funnel = f"{LIMITS} {OWN_POINTS}" if is_withholding() else LIMITS
    blocks.append(method(METHOD, funnel, _spread_table(comparisons), WHERE))
    return {"hospitals": Section(HEADING, blocks, data)}


def spread_sentence(compared: ComparedHospitals) -> str:
    spread, hospitals = compared.estimates.spread, compared.estimates.hospitals
    verdict = "differ by more than chance" if spread["tau_low"] > 0 else "are not shown to differ"
    outside = int((hospitals["p_adjusted"] < FALSE_ALARM).sum())
    return (
        f"{compared.model_label}: the {len(hospitals)} hospitals of {compared.site} {verdict}, and "
        f"{outside or 'none'} {'stand' if outside > 1 else 'stands'} out from the rest. At a "
        f"further hospital, expect {spread['next_low']:.2f} to {spread['next_high']:.2f} times the "
        "outcomes that the average one has among patients with the same risks."
    )


def _spread_table(comparisons: Sequence[ComparedHospitals]) -> Table:
    lines = [
        (
            it.site,
            it.model_label,
            Estimate(spread["tau"], spread["tau_low"], spread["tau_high"]).text(2),
        )
        for it in comparisons
        for spread in [it.estimates.spread]
    ]
    cells = pd.DataFrame(lines, columns=["Hospitals of", "Model", "Standard deviation"])
    caption = "How far the hospitals' log-odds of the outcome spread, with 95% intervals."
    return Table(caption, cells, "hospitals_spread")


def _outliers(compared: ComparedHospitals) -> list[dict]:
    hospitals = compared.estimates.hospitals
    is_listed = is_visible(hospitals["may_be_shown"]) & (hospitals["p_adjusted"] < FALSE_ALARM)
    return [
        {
            "Hospital": row["test_site"],
            "Model": compared.model_label,
            "Observed / expected": f"{row['observed_expected']:.2f}",
            "Best estimate (95% interval)": Estimate(
                row["shrunken"], row["ci_low"], row["ci_high"]
            ).text(2),
        }
        for row in hospitals[is_listed].sort_values("p_value").to_dict("records")
    ]
