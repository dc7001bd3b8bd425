"""The report's section on why a model from elsewhere loses, at the hospitals where it does."""

from collections.abc import Mapping, Sequence

import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.causes import wording
from models_py.analyses.causes.diagnosis import Diagnosis, diagnose
from models_py.analyses.causes.differences import Kind
from models_py.analyses.causes.evidence import Cause, gathered
from models_py.analyses.causes.tables import cause_table
from models_py.analyses.focus import Focus
from models_py.analyses.report.blocks import Block, Section

FOUND_COLUMNS = ["test_site", "model", "train_sites", "kind", "concept", "odd_site"]


def cause_sections(bench: Bench, foci: Mapping[str, Focus]) -> dict[str, Section]:
    if not (diagnoses := diagnose(bench, foci)):
        return {}
    causes = gathered([(it, difference) for it in diagnoses for difference in it.causes])
    blocks: list[Block] = [*map(wording.loss_paragraph, diagnoses), *map(_of_cause, causes)]
    if unexplained := [diagnosis for diagnosis in diagnoses if not diagnosis.causes]:
        blocks.append(_without_cause(unexplained))
    blocks.append(Section("How causes were looked for", [wording.METHOD], is_folded=True))
    data = {"hospitals": _hospitals(diagnoses, causes), "found": _found(causes)}
    heading = f"Why {'the' if bench.result.settings.given else 'a'} model from elsewhere loses"
    return {"causes": Section(heading, blocks, data)}


def _of_cause(cause: Cause) -> Section:
    kind = cause.difference.kind
    inputs = wording.differing_inputs(cause.harmed[0]) if kind == Kind.SEVERAL else ""
    text = " ".join(filter(None, [wording.reach(cause), inputs, wording.WHAT_TO_CHECK[kind]]))
    return Section(wording.statement(cause), [text, *cause_table(cause)])


def _without_cause(diagnoses: Sequence[Diagnosis]) -> Section:
    text = "No one input, outcome rate or case mix was shown to account for the loss."
    if any(not diagnosis.traveller.sources for diagnosis in diagnoses):
        text += " The patients that the model learnt from are not here to compare with."
    sites = wording.names([diagnosis.site for diagnosis in diagnoses])
    return Section(f"{wording.NO_CAUSE} at {sites}", [text])


def _hospitals(diagnoses: Sequence[Diagnosis], causes: Sequence[Cause]) -> pd.DataFrame:
    """Each one's weightiest cause."""
    records = []
    for diagnosis in diagnoses:
        sentences = (
            wording.for_hospital(cause, diagnosis)
            for difference in diagnosis.causes
            for cause in causes
            if cause.stands_for(diagnosis, difference)
        )
        losses = ", ".join(loss.name.lower() for loss in diagnosis.losses)
        records.append((diagnosis.site, next(sentences, f"{wording.NO_CAUSE}."), losses))
    return pd.DataFrame(records, columns=["test_site", "cause", "losses"])


def _found(causes: Sequence[Cause]) -> pd.DataFrame:
    records = []
    for cause in causes:
        found = (cause.difference.kind.name.lower(), cause.difference.concept)
        for key in (diagnosis.traveller.key for diagnosis in cause.harmed):
            records.append((key.test_site, key.model, key.train_sites, *found, cause.odd))
    return pd.DataFrame(records, columns=FOUND_COLUMNS)
