"""The report's section on why a model from elsewhere loses, at the hospitals where it does."""

from collections.abc import Mapping, Sequence

import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.causes import wording
from models_py.analyses.causes.diagnosis import Diagnosis, diagnose
from models_py.analyses.causes.evidence import Cause, named_causes
from models_py.analyses.causes.tables import cause_table
from models_py.analyses.focus import Focus
from models_py.analyses.presenting import method
from models_py.analyses.report.blocks import Block, Section

FOUND_COLUMNS = ["test_site", "model", "train_sites", "kind", "concept", "odd_site"]


def cause_sections(bench: Bench, foci: Mapping[str, Focus]) -> dict[str, Section]:
    if not (diagnoses := bench.once(diagnose, foci)):
        return {}
    causes, is_given = named_causes(diagnoses), bool(bench.result.settings.given)
    blocks: list[Block] = [*map(wording.loss_paragraph, diagnoses), *map(_of_cause, causes)]
    if unexplained := [text for it in diagnoses for text in wording.unexplained(it)]:
        why_not = wording.HOME_UNSEEN if is_given else wording.CHANCE
        blocks.append(Section(wording.NO_CAUSE, [*unexplained, why_not]))
    blocks.append(method(wording.METHOD))
    data = {"hospitals": _hospitals(diagnoses, causes), "found": _found(causes)}
    heading = "Why the model loses" if is_given else "Why a model from elsewhere loses"
    return {"causes": Section(heading, blocks, data)}


def _of_cause(cause: Cause) -> Section:
    text = f"{wording.reach(cause)} {wording.WHAT_TO_CHECK[cause.difference.kind]}"
    return Section(wording.statement(cause), [text, *cause_table(cause)])


def _hospitals(diagnoses: Sequence[Diagnosis], causes: Sequence[Cause]) -> pd.DataFrame:
    records = [
        (it.site, wording.in_brief(it, causes), ", ".join(loss.name.lower() for loss in it.losses))
        for it in diagnoses
    ]
    return pd.DataFrame(records, columns=["test_site", "cause", "losses"])


def _found(causes: Sequence[Cause]) -> pd.DataFrame:
    records = []
    for cause in causes:
        found = (cause.difference.kind.name.lower(), cause.difference.concept)
        for key in (diagnosis.traveller.key for diagnosis in cause.harmed):
            records.append((key.test_site, key.model, key.train_sites, *found, cause.odd))
    return pd.DataFrame(records, columns=FOUND_COLUMNS)
