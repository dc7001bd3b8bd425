"""In plain words, how much of a model's change in AUROC is due to case mix."""

import pandas as pd

from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.drawing import site_labels
from models_py.analyses.report.tables import Estimate
from models_py.comparison.case_mix import PARTS
from models_py.comparison.result import Result

DIGITS = 2  # which give away no count
READING = (
    "A model's AUROC can change at another site for two reasons. Case mix: patients who are more "
    "alike are harder to rank, though the model is as right as ever. Wrong effects: what the model "
    "learnt does not hold there, as when an input means or does something else. The part for case "
    "mix is the change expected from the spread of the risks alone (the model-based c), if they "
    "were as trustworthy as at home. The rest is put down to the effects. That includes patients "
    "so unlike those at home that the model has to guess."
)


def verdict(case_mix: Estimate, effects: Estimate) -> str:
    """Only what an interval supports, at the decimals that are shown."""

    def direction(part: Estimate) -> int:
        return int(round(part.low, DIGITS) > 0) - int(round(part.high, DIGITS) < 0)

    of_patients = {
        -1: "The patients are harder to rank here.",
        0: "No clear difference in case mix.",
        1: "The patients are easier to rank here.",
    }
    of_effects = {
        -1: "The model's effects hold less well than at home.",
        0: "No sign of wrong effects"
        + (
            f", but they could cost up to {-effects.low:.{DIGITS}f}."
            if round(effects.low, DIGITS) < 0
            else "."
        ),
        1: "The model's effects hold better than at home.",
    }
    return f"{of_patients[direction(case_mix)]} {of_effects[direction(effects)]}"


def case_mix_sections(result: Result) -> dict[str, Section]:
    table = result.case_mix
    if table.empty:
        return {}
    labels, lines = site_labels(result.task.sites, 200), []
    for row in table.to_dict("records"):
        change, case_mix, effects, final_fit = (
            Estimate(row[part], row[f"{part}_low"], row[f"{part}_high"]) for part in PARTS
        )
        lines.append(
            {
                "Trained at": labels[row["train_sites"]],
                "Tested at": labels[row["test_site"]],
                "Model": result.models[row["model"]].label,
                "Change in AUROC": change.text(DIGITS),
                "From case mix": case_mix.text(DIGITS),
                "From the effects": effects.text(DIGITS),
                "From the final fit": f"{final_fit.value:z.{DIGITS}f}",
                "In words": verdict(case_mix, effects),
            }
        )
    caption = (
        "Against the model's own result at home, both within folds, with 95% intervals. Negative "
        "is worse. The final fit is the model that travels: it learnt from all of its site's "
        "patients, and those that were tested at home from only some."
    )
    blocks: list = [READING, Table(caption, pd.DataFrame(lines))]
    return {"case_mix": Section("Case mix or wrong effects?", blocks, {"parts": table})}
