"""The rankings in words and tables that hold no count."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.report.blocks import Table
from models_py.comparison.gaps import first_names
from models_py.comparison.scoring import RANKING

LISTED, LISTED_A_SITE = 10, 5


def verdict(row: dict) -> str:
    if not row["is_flagged"]:
        return "within chance"
    return "reversed" if row["is_reversed"] else "differs"


def ranking_blocks(ranking: pd.DataFrame, sites: list[str]) -> Iterator[str | Table]:
    if ranking.empty:
        yield "To compare effects takes two sites with different patients and enough events."
        return
    ranked = ranking.to_dict("records")
    flagged = [f"{row['concept']} ({verdict(row)})" for row in ranked if row["is_flagged"]]
    yield (
        f"Effects differ beyond chance between {', '.join(sites)} for: {first_names(flagged)}. "
        "Check how each is measured, and in whom."
        if flagged
        else "No effect differs between the sites beyond chance. Small sites can hide one."
    )
    cells = [
        {
            "Feature": row["feature"] + (f" is {row['level']}" if row["level"] else ""),
            "Finding": verdict(row),
            "Lowest odds ratio": f"{np.exp(row['lowest_slope']):.2f} at {row['lowest_site']}",
            "Highest odds ratio": f"{np.exp(row['highest_slope']):.2f} at {row['highest_site']}",
            "Adjusted p": "<0.001" if row["p_adjusted"] < 0.001 else f"{row['p_adjusted']:.3f}",
        }
        for row in ranked[:LISTED]
    ]
    yield Table(
        "Where the sites disagree most, one column a concept. Odds ratios are per standard "
        "deviation, adjusted for the other concepts; the test also compares curvature. If the "
        f"sites agree, the chance of any finding is at most {FALSE_ALARM:.0%}. These are "
        "associations, not causes.",
        pd.DataFrame(cells),
    )


def attribution_blocks(
    label: str, features: pd.DataFrame, dropped: pd.DataFrame, remedy: pd.DataFrame
) -> Iterator[str | Table]:
    yield (
        f"{label}, trained on the other sites together, is examined at each site for features "
        "whose effect differs, whose values are shifted, or that are measured far more or less "
        f"often. If the sites are alike, the chance of any finding is at most {FALSE_ALARM:.0%}. "
        "Shifted values can be charting or different patients: check the unit, the assay and who "
        "is measured."
    )
    flagged = features[features["is_flagged"]]
    if clear := sorted(set(features["test_site"]) - set(flagged["test_site"])):
        yield f"Nothing stands out at {', '.join(clear)}. Small sites can hide a real difference."
    if flagged["test_site"].nunique() > 1 and features["test_site"].nunique() > 2:
        yield (
            "One odd site also shows, more weakly, at the sites whose model it helps to train. "
            "Where a feature is listed at several, start at the one where it moves most."
        )
    if flagged.empty and dropped.empty:
        return
    listed = flagged.groupby("test_site").head(LISTED_A_SITE)
    cells = {
        "At": listed["test_site"],
        "Feature": listed["feature"],
        "Against the other sites": listed["finding"],
        "Log-odds moved": listed["distortion"].map("{:.2f}".format),
        "AUROC if ignored": listed["auroc_gain"].map("{:+z.3f}".format),
    }
    if not listed.empty:
        yield Table(
            f"Features to check: up to {LISTED_A_SITE} a site, the weightiest first. A shift "
            "moves all risks alike, so it harms calibration more than AUROC.",
            pd.DataFrame(cells),
        )
    if dropped.empty:
        yield "No model was refitted: on the rows used to choose, dropping a feature never helped."
        return
    yield Table(
        "The remedy: the model refitted without the flagged features that did harm. They are "
        "chosen anew for each test fold, without its rows. Changes are on the test rows, with "
        "paired 95% intervals; AUROC is within folds, and a lower Brier score is better.",
        pd.DataFrame(
            _remedy(str(site), rows["concept"], remedy[remedy["test_site"] == site])
            for site, rows in dropped.groupby("test_site")
        ),
    )


def _remedy(site: str, concepts: pd.Series, changes: pd.DataFrame) -> dict[str, str]:
    by_metric = changes.set_index("metric").to_dict("index")
    auroc, brier = by_metric[RANKING], by_metric["brier"]
    interval = "{difference:+z.3f} ({ci_low:+.3f} to {ci_high:+.3f})"
    helps = auroc["ci_low"] > 0 or brier["ci_high"] < 0
    harms = auroc["ci_high"] < 0 or brier["ci_low"] > 0
    if_it_harms, otherwise = ("mixed", "helps") if helps else ("harms", "cannot tell")
    return {
        "At": site,
        "Dropped in one fold or more": ", ".join(concepts.value_counts().index),
        "AUROC": "{before:.3f} to {after:.3f}".format_map(auroc),
        "AUROC change": interval.format_map(auroc),
        "Brier change": interval.replace(".3f", ".4f").format_map(brier),
        "Verdict": if_it_harms if harms else otherwise,
    }
