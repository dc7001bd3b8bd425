"""Whether the sexes, ages and ethnic groups are served alike. Every run asks."""

import pandas as pd

from models_py.analyses.bench import Bench
from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.stay_facts import stay_facts
from models_py.analyses.subgroups.contrasts import METHOD, contrast_tables, contrasts
from models_py.analyses.subgroups.groupings import is_available, subgroups_of
from models_py.analyses.views import views_of_predictions

GROUPINGS = ("sex", "age", "ethnicity")


def fairness_sections(bench: Bench) -> dict[str, Section]:
    result, found = bench.result, []
    tables: list[Table] = []
    for view in views_of_predictions(result):
        stays = stay_facts(bench.store, result.task, view.site, GROUPINGS)
        groupings = [name for name in GROUPINGS if is_available(name, stays)]
        if groupings and len(table := contrasts(result, view, subgroups_of(groupings, stays))):
            found.append(table)
            tables += contrast_tables(result, view, table)
    if not found:
        return {}
    blocks: list[str | Table] = [METHOD, *tables]
    blocks += [] if tables else ["No subgroup is large enough to show."]
    data = {"contrasts": pd.concat(found, ignore_index=True)}
    return {"fairness": Section("Fairness", blocks, data)}
