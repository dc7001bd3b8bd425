{#
    Post-hooks of staged_events: the verdicts that compare one row with others. They change the few
    rows concerned in place, since a window over every event would have to sort them all.
#}

{# Overlapping exports and joins repeat rows. Of a treatment, the copy that ends last is kept. #}
{% macro reject_repeated_rows() %}
    {% set fingerprint = "hash(item, stay_id, minute, known_minute, revised_minute, value, comparator, entry_key)" %}
    update {{ this }} set outcome = 'repeated_row'
    where rowid in (
        with items as (
            {#- Two exports can spell one code or unit in two ways. #}
            select code_id, min(code_id) over (partition by source_table, lower(trim(code)), concept) as item
            from {{ ref("wardhouse", "staged_codes") }}
            where site = getvariable('site')
        ),

        {#- A series that is one run of rising minutes repeats nothing. That holds in any order of
            rows, and in the table's own order it clears most series without a sort. #}
        run_starts as (
            select stay_id, code_id
            from {{ this }}
            where site = getvariable('site') and outcome = 'kept'
            qualify (
                stay_id = lag(stay_id) over () and code_id = lag(code_id) over () and minute > lag(minute) over ()
            ) is not true
        ),

        doubtful_series as (
            select stay_id, unnest(list(distinct code_id)) as code_id, item
            from run_starts
            inner join items using (code_id)
            group by stay_id, item
            having count(*) > 1
        ),

        kept as not materialized (
            select events.rowid as position, *, {{ fingerprint }} as fingerprint
            from {{ this }} as events
            inner join doubtful_series using (stay_id, code_id)
            where site = getvariable('site') and outcome = 'kept'
        ),

        {#- Nearly all differ, and sorting them is quicker than a hash table with a place for each. #}
        repeated as (
            select fingerprint from kept
            qualify fingerprint = lag(fingerprint) over (order by fingerprint)
        )

        select position
        from kept
        where fingerprint in (from repeated)
        qualify row_number() over (
            partition by fingerprint, stay_id, item, minute order by end_minute desc, shared_row_id, position
        ) > 1
    )
{% endmacro %}


{#
    An adult's weight with a slipped decimal point, or in pounds, would halve urine rates and doses.
    Each is judged by what was known with it. One that only later records contradict is `revised`
    then, like a corrected laboratory result, so that no feature sees the future.
#}
{% macro reject_implausible_sizes() %}
    {% set min_height, max_height, usual_height = 100, 230, 170 %}
    {#- Body mass indices: what can be survived, and what nearly every patient has. #}
    {% set min_bmi, max_bmi, min_usual_bmi, max_usual_bmi = 9, 100, 16, 50 %}
    update {{ this }} as events
    set
        outcome = if(verdicts.minute <= events.known_minute, 'implausible', events.outcome),
        revised_minute = least(events.revised_minute, verdicts.minute)
    from (
        with sizes as (
            select events.rowid as position, events.stay_id, events.concept, events.known_minute, events.value
            from {{ this }} as events
            inner join {{ ref("wardhouse", "staged_stays") }} as stays using (site, stay_id)
            where site = getvariable('site')
                and events.concept in ('weight', 'height')
                and events.outcome = 'kept'
                and stays.outcome = 'kept'
                and stays.age between 18 and 400
        ),

        heights as (
            select
                stay_id,
                known_minute,
                median(median(value)) over (partition by stay_id order by known_minute) as height
            from sizes
            where concept = 'height' and value between {{ min_height }} and {{ max_height }}
            group by stay_id, known_minute
        ),

        weights as (
            select
                sizes.*,
                sizes.value / power(coalesce(heights.height, {{ usual_height }}) / 100, 2) as bmi,
                bmi between {{ min_bmi }} and {{ max_bmi }} as is_possible,
                bmi between {{ min_usual_bmi }} and {{ max_usual_bmi }} as is_usual
            from sizes
            asof left join heights on sizes.stay_id = heights.stay_id and sizes.known_minute >= heights.known_minute
            where sizes.concept = 'weight'
        ),

        likeliest as (
            select distinct
                stay_id,
                known_minute,
                coalesce(
                    quantile_disc(value, 0.5) filter (where is_usual) over so_far,
                    quantile_disc(value, 0.5) over so_far
                ) as weight
            from weights
            where is_possible
            window so_far as (partition by stay_id order by known_minute)
        ),

        {#- Only these are compared with each later weight. A bed's scale can chart thousands. #}
        doubtful_weights as (
            select weights.*
            from weights
            inner join (
                select stay_id, min(weight) as lightest, max(weight) as heaviest from likeliest group by stay_id
            ) using (stay_id)
            where {{ wardhouse.weights_disagree("value", "lightest") }} or {{ wardhouse.weights_disagree("value", "heaviest") }}
        )

        select position, min(minute) as minute
        from (
            select position, known_minute as minute from weights where not is_possible
            union all
            select position, known_minute from sizes
            where concept = 'height' and value not between {{ min_height }} and {{ max_height }}
            union all
            select weights.position, likeliest.known_minute
            from doubtful_weights as weights
            inner join likeliest on weights.stay_id = likeliest.stay_id and weights.known_minute <= likeliest.known_minute
            where {{ wardhouse.weights_disagree("weights.value", "likeliest.weight") }}
        )
        group by position
    ) as verdicts
    where events.rowid = verdicts.position
{% endmacro %}


{# A weight in pounds is 2.2 times too much. Fluid and wasting change one by far less. #}
{% macro weights_disagree(one, other) -%}
    (greatest({{ one }} / {{ other }}, {{ other }} / {{ one }}) > 1.7)
{%- endmacro %}
