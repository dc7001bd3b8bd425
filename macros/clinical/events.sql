{#
    A derived value is anchored on one event, and uses only what was known when that event was.
    So it is the same in hindsight as it was at the time, and can serve labels and features alike.
#}

{% macro values_of(concepts) -%}
    (
        select site, stay_id, concept, minute, known_minute, revised_minute, value
        from {{ wardhouse.current_rows(ref("wardhouse", "measurements")) }}
        where concept in {{ wardhouse.literals(wardhouse.as_list(concepts)) }}
    )
{%- endmacro %}


{#
    Joins, as `earlier`, the rows of `values` from the `hours` up to each row of `anchor` that
    were known and still valid by then. The span keeps long stays from being quadratic.
#}
{% macro join_earlier(anchor, values, hours) -%}
    left join (
        select *, floor(minute / {{ hours * 60 }})::integer + unnest([0, 1]) as span from {{ values }}
    ) as earlier
        on {{ anchor }}.site = earlier.site
        and {{ anchor }}.stay_id = earlier.stay_id
        and floor({{ anchor }}.minute / {{ hours * 60 }})::integer = earlier.span
        and {{ anchor }}.minute >= earlier.minute
        and {{ anchor }}.minute - {{ hours * 60 }} <= earlier.minute
        and {{ anchor }}.known_minute >= earlier.known_minute
        and {{ anchor }}.known_minute < coalesce(earlier.revised_minute, 2147483647)
{%- endmacro %}


{#
    For a series that can be dense, where join_earlier() would pair each row with thousands.
    Gives each row of `series` (site, stay_id, minute, known_minute, value) summaries of the
    values that were known when it was, from at most `hours` before it. None may be revised. A row
    with no value takes no part in them.

    `wanted` maps each name to its aggregate (sum, min or max), its column (minute or value), and
    the most and the fewest minutes ago that count. {"volume": ("sum", "value", 59, 0)} is an hour's.

    Up to the first value that was still awaited, all are known, and a window function takes them.
    Only those after it are joined, and there are none while values are entered in order.
#}
{% macro with_earlier(series, wanted, hours) -%}
    with numbered as materialized (
        select
            *,
            row_number() over () as place,
            if(value is null, null, minute) as valued_minute,
            greatest(minute - {{ hours * 60 }}, least(minute + 1, min(valued_minute) over (
                partition by site, stay_id order by known_minute range between 1 following and unbounded following
            ))) as awaited_minute
        from {{ series }}
    ),

    after_awaited as (
        select
            place,
            {%- for name, (aggregate, column, most, fewest) in wanted.items() %}
            {{ aggregate }}(earlier_{{ column }})
                filter (where minute - earlier_minute between {{ fewest }} and {{ most }}) as {{ name }},
            {%- endfor %}
        from (
            select *, unnest(range(floor(awaited_minute / 60)::integer, floor(minute / 60)::integer + 1)) as hour
            from numbered
            where awaited_minute <= minute
        )
        inner join (
            select
                site,
                stay_id,
                floor(minute / 60)::bigint as hour,
                minute as earlier_minute,
                known_minute as earlier_known_minute,
                value as earlier_value
            from numbered
            where value is not null
        ) using (site, stay_id, hour)
        where earlier_minute >= awaited_minute and earlier_known_minute <= known_minute
        group by place
    )

    select
        numbered.* exclude (place, valued_minute, awaited_minute),
        {%- for name, (aggregate, column, most, fewest) in wanted.items() %}
        list_{{ aggregate }}([after_awaited.{{ name }}, {{ aggregate }}({{ "valued_minute" if column == "minute" else column }}) over (
            partition by site, stay_id order by minute
            range between {{ most }} preceding and greatest({{ fewest }}, minute + 1 - awaited_minute) preceding
        )]) as {{ name }},
        {%- endfor %}
    from numbered
    left join after_awaited using (place)
{%- endmacro %}


{# Of the `earlier` rows of a concept, the latest value; the highest if several share its minute. #}
{% macro latest(concept, condition="true") -%}
    arg_max(earlier.value, earlier.minute * 1e4::double + earlier.value)
    filter (where earlier.concept = '{{ concept }}' and {{ condition }})
{%- endmacro %}


{# Treatments as events: at the start, and at each full hour while they run. #}
{% macro ticks_of(concepts) -%}
    (
        select *, greatest(minute, started_known_minute) as known_minute
        from (
            select
                site,
                stay_id,
                concept,
                value,
                start_minute,
                greatest(end_minute, start_minute + 1) as end_minute,
                known_minute as started_known_minute,
                null::integer as revised_minute,
                unnest([start_minute] || range(floor(start_minute / 60)::integer * 60 + 60, end_minute, 60))::integer as minute
            from {{ wardhouse.current_rows(ref("wardhouse", "treatments")) }}
            where concept in {{ wardhouse.literals(wardhouse.as_list(concepts)) }} and not is_order
        )
    )
{%- endmacro %}


{# Intervals (site, stay_id, start_minute, end_minute) merged where at most `gap_minutes` apart. #}
{% macro episodes(intervals, gap_minutes) -%}
    select site, stay_id, min(start_minute) as start_minute, max(end_minute) as end_minute
    from (
        select *, sum(is_new::integer) over (partition by site, stay_id order by start_minute) as episode
        from (
            select
                *,
                coalesce(start_minute - {{ gap_minutes }} > max(end_minute) over (
                    partition by site, stay_id order by start_minute, end_minute
                    rows between unbounded preceding and 1 preceding
                ), true) as is_new
            from {{ intervals }}
        )
    )
    group by site, stay_id, episode
{%- endmacro %}
