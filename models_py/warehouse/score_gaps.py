"""What the warehouse's sites lack of the clinical scores that a run reads."""

from collections.abc import Collection
from typing import NamedTuple

from models_py.warehouse.store import Store

TABLES = {"quality.score_gaps", "quality.score_inputs"}
GAPS = """
    select site, score, part, true as is_required from quality.score_gaps
    union
    select site, score, part, false from quality.score_inputs
    anti join quality.score_gaps using (site, score, part)
    group by site, score, part having sum(stays_with_input) = 0
    order by all"""
# The scores that one or more of a site's hospitals can have.
SCORES_HELD = """
    select distinct site, score from (
        select site, hospital_id, record_system, score from quality.coverage
        join (select distinct site, score from quality.score_inputs where stays_with_input > 0)
            using (site)
        except select site, hospital_id, record_system, score from quality.score_gaps
    )"""


class ScoreGap(NamedTuple):
    site: str
    score: str
    part: str
    # True: the score is null at one or more of the site's hospitals. False: it lacks this part.
    is_required: bool


def read_score_gaps(store: Store, names: Collection[str]) -> list[ScoreGap]:
    if not names or not TABLES.issubset(store.relations()):
        return []
    return [ScoreGap(**row) for row in store.sql_arrow(GAPS).to_pylist() if row["score"] in names]
