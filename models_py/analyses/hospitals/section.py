"""The report's section on many small hospitals."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from models_py.analyses.hospitals.comparing import ComparedHospitals
from models_py.analyses.hospitals.estimates import FALSE_ALARM
from models_py.analyses.hospitals.funnel import funnel_plot
from models_py.analyses.hospitals.held_out import GROUPS
from models_py.analyses.report.blocks import Picture, Section, Table
from models_py.analyses.report.tables import Estimate

HEADING = "Hospital by hospital"
MOST_LISTED = 30
METHOD = (
    f"Hospitals were held out in {GROUPS} groups, so that each one's risks come from a model that "
    "never saw it or its patients. Expected outcomes are those of the average hospital, for "
    "patients with these risks. A small hospital's observed/expected is mostly chance, so it is "
    "shrunk towards the others', the more so the smaller it is and the less they differ. A ratio "
    "away from 1 says that the model needs another level there than elsewhere. It is no verdict on "
    "care: case mix and charting that the model does not see move it too."
)
WHERE = "analyses/hospitals_estimates.csv has every hospital. It is exact, and not for sharing."


def hospital_sections(comparisons: Sequence[ComparedHospitals]) -> dict[str, Section]:
    if not comparisons:
        return {}
    blocks: list[str | Table | Picture] = [METHOD, *map(spread_sentence, comparisons)]
    for number, (_, by_model) in enumerate(groupby(comparisons, lambda one: one.site), start=1):
        blocks.append(funnel_plot(list(by_model), name=f"funnel_{number}"))
    if outliers := [line for compared in comparisons for line in _outliers(compared)]:
        caption = "Hospitals outside the limits for all at once, of those that have a point"
        if len(outliers) > MOST_LISTED:
            caption += f": the first {MOST_LISTED}"
        blocks.append(Table(caption, pd.DataFrame(outliers[:MOST_LISTED])))
    estimates, spreads = [], []
    for compared in comparisons:
        names = {"model": compared.model, "site": compared.site}
        hospitals = compared.estimates.hospitals.drop(columns="may_be_shown")
        estimates += [names | row for row in hospitals.to_dict("records")]
        spreads.append(names | compared.estimates.spread)
    data = {"estimates": pd.DataFrame(estimates), "spread": pd.DataFrame(spreads)}
    return {"hospitals": Section(HEADING, [*blocks, WHERE], data)}


def spread_sentence(compared: ComparedHospitals) -> str:
    spread, hospitals = compared.estimates.spread, compared.estimates.hospitals
    tau = Estimate(spread["tau"], spread["tau_low"], spread["tau_high"])
    verdict = "differ by more than chance" if tau.low > 0 else "are not shown to differ"
    return (
        f"{compared.model_label}: the {len(hospitals)} hospitals of {compared.site} {verdict}. "
        f"Their log-odds have a standard deviation of {tau.text(2)}. At a further hospital, expect "
        f"an observed/expected of {spread['next_low']:.2f} to {spread['next_high']:.2f}. Outside "
        f"the funnel's limits for all at once: {(hospitals['p_adjusted'] < FALSE_ALARM).sum()}."
    )


def _outliers(compared: ComparedHospitals) -> list[dict]:
    hospitals = compared.estimates.hospitals
    outside = hospitals[hospitals["may_be_shown"] & (hospitals["p_adjusted"] < FALSE_ALARM)]
    return [
        {
            "Model": compared.model_label,
            "Hospital": row["test_site"],
            "Observed/expected": f"{row['observed_expected']:.2f}",
            "Shrunken (95% interval)": Estimate(
                row["shrunken"], row["ci_low"], row["ci_high"]
            ).text(2),
        }
        for row in outside.sort_values("p_value").to_dict("records")
    ]
