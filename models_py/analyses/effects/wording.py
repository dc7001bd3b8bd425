"""The ranking of effects in words and tables that hold no count."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from models_py.analyses.effects.disagreement import FALSE_ALARM
from models_py.analyses.report.blocks import Table
from models_py.comparison.gaps import first_names
from models_py.warehouse.features import FeatureRecords

LISTED = 10


def verdict(row: dict) -> str:
    if not row["is_flagged"]:
        return "within chance"
    finding = "reversed" if row["is_reversed"] else "differs"
    return f"{finding} at {row['odd_site']}" if pd.notna(row["odd_site"]) else finding


def title(row: dict, records: FeatureRecords) -> str:
    return f"{records.concept_label(row['concept'])} ({verdict(row)})"


def ranking_blocks(
    ranking: pd.DataFrame, sites: list[str], records: FeatureRecords
) -> Iterator[str | Table]:
    if ranking.empty:
        yield "To compare effects takes two sites with different patients and enough events."
        return
    ranked = ranking.to_dict("records")
    flagged = [title(row, records) for row in ranked if row["is_flagged"]]
    yield (
        f"Effects differ beyond chance between {', '.join(sites)} for: {first_names(flagged)}. "
        "Check how each is measured, and in whom. A difference need not cost a model anything."
        if flagged
        else "No effect differs between the sites beyond chance. Small sites can hide one."
    )
    cells = [
        {
            "Input": records[row["feature"]].label + (f" “{row['level']}”" if row["level"] else ""),
            "Finding": verdict(row),
            "Lowest odds ratio": f"{np.exp(row['lowest_slope']):.2f} at {row['lowest_site']}",
            "Highest odds ratio": f"{np.exp(row['highest_slope']):.2f} at {row['highest_site']}",
            "Adjusted p": "<0.001" if row["p_adjusted"] < 0.001 else f"{row['p_adjusted']:.3f}",
        }
        for row in ranked[:LISTED]
    ]
    yield Table(
        "The inputs on whose effect the sites disagree most. Odds ratios are per standard "
        "deviation, adjusted for the other inputs; the test also compares curvature. If the "
        f"sites agree, the chance of any finding is at most {FALSE_ALARM:.0%}. These are "
        "associations, not causes.",
        pd.DataFrame(cells),
    )
