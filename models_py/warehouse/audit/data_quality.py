"""The quality tables, summarised for reading."""

from typing import NamedTuple

import pyarrow.compute as pc

from models_py.base.terminal import print_table
from models_py.warehouse.score_gaps import SCORES_HELD
from models_py.warehouse.store import Store


class QualityQuery(NamedTuple):
    title: str
    query: str  # every row has a site


COVERAGE = QualityQuery(
    "Coverage: concepts per site (quality.coverage has each hospital)",
    """
    with per_concept as (
        select site, concept,
            -- 'measured' sorts before 'never_measured', and that before 'not_reported'.
            min(status) as status,
            concept in (select concept from seeds.concept_sets where concept_set = 'routine')
                as is_routine
        from quality.coverage group by site, concept
    )
    select site,
        count(*) filter (status = 'measured') as measured,
        count(*) filter (status = 'never_measured') as never_measured,
        count(*) filter (status = 'not_reported') as not_reported,
        string_agg(concept, ', ' order by concept) filter (is_routine and status != 'measured')
            as routine_concepts_missing
    from per_concept group by site order by site
    """,
)
QUERIES = [
    QualityQuery(
        "Ledger: what became of each raw row",
        """
        select site, source_table, sum(row_count)::bigint as rows,
            coalesce(sum(row_count) filter (outcome = 'kept'), 0)::bigint as kept,
            string_agg(format('{} {:,}', outcome, row_count), ', ' order by row_count desc)
                filter (outcome != 'kept') as dropped
        from quality.ledger group by all order by all
        """,
    ),
    COVERAGE,
    QualityQuery(
        "Words: what each category was read from (quality.words)",
        """
        select site, attribute, coalesce(category, 'unknown') as category,
            string_agg(format('{} {:,}', word, stay_count), '; ' order by stay_count desc, word)
                as words
        from quality.words where is_known and word is distinct from category
        group by all order by all
        """,
    ),
    QualityQuery(
        "Words that are not understood",
        """
        select site, attribute, word, coalesce(category, 'unknown') as read_as, stay_count as stays
        from quality.words where not is_known order by site, attribute, stays desc, word
        """,
    ),
    QualityQuery(
        "Units that look wrong",
        """
        select site, hospital_id, source_table, code, concept, declared_unit,
            median_value as median, format('{:g} to {:g}', typical_low, typical_high) as typical,
            likely_unit
        from quality.unit_checks order by all
        """,
    ),
    QualityQuery("Codes that lose most of their rows", "from quality.failing_codes order by all"),
    QualityQuery(
        "Drugs mostly without a usable dose",
        """
        select site, concept, sum(row_count)::bigint as rows,
            sum(without_dose_count)::bigint as without_dose
        from quality.codes where outcome = 'kept'
        group by all having without_dose * 2 > rows order by all
        """,
    ),
    QualityQuery(
        "Scores that are null for want of an input (quality.score_gaps has each hospital)",
        """
        with needs as (
            select site, needs, reason, list(distinct score order by score) as scores,
                list(distinct hospital_id order by hospital_id) as hospitals
            from quality.score_gaps group by site, needs, reason
        )
        select site, array_to_string(scores, ', ') as scores, needs, reason,
            case
                when len(hospitals) = site_hospitals then 'all'
                when len(hospitals) <= 5 then array_to_string(hospitals, ', ')
                else format('{} of {}', len(hospitals), site_hospitals)
            end as hospitals
        from needs
        join (
            select site, count(distinct hospital_id) as site_hospitals
            from quality.coverage group by site
        ) using (site)
        order by site, len(needs.hospitals) desc, needs.needs, reason
        """,
    ),
    QualityQuery(
        "Inputs that a site never has, and that count as normal in the scores it does have",
        f"""
        select site, score, string_agg(distinct input, ', ' order by input) as inputs
        from quality.score_inputs semi join ({SCORES_HELD}) using (site, score)
        where stays_with_input = 0 group by all order by all
        """,
    ),
]


def print_data_quality(store: Store, sites: list[str]) -> None:
    for title, query in QUERIES:
        rows = store.sql_arrow(query)
        print_table(title, rows.filter(pc.field("site").isin(sites)) if sites else rows)
