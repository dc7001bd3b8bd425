"""The attribution analysis in words and tables that hold no count."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from models_py.analyses.causes import wording
from models_py.analyses.causes.diagnosis import Diagnosis
from models_py.analyses.causes.evidence import named_causes, other_differences
from models_py.analyses.focus import Focus
from models_py.analyses.report.blocks import Table
from models_py.base.errors import argument
from models_py.comparison.scoring import RANKING

LISTED = 15


def attribution_blocks(
    foci: Mapping[str, Focus],
    diagnoses: Sequence[Diagnosis],
    dropped: pd.DataFrame,
    remedy: pd.DataFrame,
) -> Iterator[str | Table]:
    """Losses and causes are those of the report's own section, so that the two cannot disagree."""
    if not (tried := [site for site, focus in foci.items() if focus.away]):
        yield (
            "No model from elsewhere was scored, so no loss can be shown and no input is blamed. "
            f"Add external or leave_one_out to {argument('strategies')}."
        )
        return
    causes, losing = named_causes(diagnoses), [diagnosis.site for diagnosis in diagnoses]
    for diagnosis in diagnoses:
        yield f"{wording.loss_paragraph(diagnosis)} {wording.in_brief(diagnosis, causes)}"
    if spared := [site for site in tried if site not in losing]:
        yield (
            f"At {wording.names(spared)}, no loss was shown that calls for a cause, so no input "
            "is blamed. A small hospital can hide a loss."
        )
    if others := other_differences(diagnoses)[:LISTED]:
        cells = {
            "Difference": [wording.statement(other) for other in others],
            "Odd hospital": [other.odd or "none stands apart" for other in others],
        }
        yield Table(
            "Further differences beyond chance, where the model loses. None was shown to be a "
            "cause on its own.",
            pd.DataFrame(cells),
        )
    yield from _remedies(diagnoses, dropped, remedy)


def _remedies(
    diagnoses: Sequence[Diagnosis], dropped: pd.DataFrame, remedy: pd.DataFrame
) -> Iterator[str | Table]:
    lines, unaided = [], []
    for diagnosis in diagnoses:
        site, traveller = diagnosis.site, diagnosis.traveller
        changes = remedy[(remedy["test_site"] == site) & (remedy["model"] == traveller.key.model)]
        concepts = dropped.loc[dropped["test_site"] == site, "concept"].value_counts().index
        if changes.empty:
            yield f"The model that loses at {site} cannot be refitted here."
        elif concepts.empty:
            unaided.append(site)
        else:
            labels = [traveller.rows.records.concept_label(concept) for concept in concepts]
            lines.append(_remedy(site, labels, changes))
    if unaided:
        yield f"At {wording.names(unaided)}, ignoring an input did not help, so none was dropped."
    if lines:
        yield Table(
            "The model from elsewhere, refitted without the inputs that differ and did harm, "
            "against the same model unchanged. They are chosen anew for each test fold, without "
            "its rows. Changes have paired 95% intervals, and a lower Brier score is better. This "
            "was not among the answer's options.",
            pd.DataFrame(lines),
        )


def _remedy(site: str, labels: list[str], changes: pd.DataFrame) -> dict[str, str]:
    by_metric = changes.set_index("metric").to_dict("index")
    auroc, brier = by_metric[RANKING], by_metric["brier"]
    interval = "{difference:+z.3f} ({ci_low:+.3f} to {ci_high:+.3f})"
    helps = auroc["ci_low"] > 0 or brier["ci_high"] < 0
    harms = auroc["ci_high"] < 0 or brier["ci_low"] > 0
    if_it_harms, otherwise = ("mixed", "helps") if helps else ("harms", "cannot tell")
    return {
        "Hospital": site,
        "Dropped": "; ".join(labels),
        "AUROC change": interval.format_map(auroc),
        "Brier change": interval.replace(".3f", ".4f").format_map(brier),
        "Verdict": if_it_harms if harms else otherwise,
    }
