{# The ranges of stays in which per_site works through a site, each as its first and last stay_id. #}
{% macro batches() %}
    {% set kind = model.config.meta.get("in_batches") %}
    {% if not kind %}
        {{ return([("null", "null")]) }}
    {% endif %}
    {{ return(wardhouse.cell_batches() if kind == "of_cells" else wardhouse.stay_batches()) }}
{% endmacro %}


{% macro stay_batches() %}
    {% set batches %}
        select to_json(coalesce(list([first_stay, last_stay] order by first_stay), []))
        from (
            select min(stay_id) as first_stay, max(stay_id) as last_stay
            from (
                {#- A row of a wide hourly table weighs about as much as twenty values. #}
                select
                    stay_id,
                    sum(coalesce(observed_minutes, 0) // 3 + coalesce(measured, 0)) over (order by stay_id)
                        as values_so_far
                from {{ wardhouse.current_rows("core.stays") }}
                left join (
                    select stay_id, count(*) as measured
                    from {{ wardhouse.current_rows("core.measurements") }}
                    group by stay_id
                ) using (stay_id)
            )
            group by values_so_far // {{ var("batch_values", 12000000) }}
        )
    {% endset %}
    {{ return(fromjson(run_query(batches)[0][0])) }}
{% endmacro %}


{#
    For staged_events, whose sort would otherwise spill several times the table's size. They are
    few, since each reads the landed files again. They leave out no id, whether or not a stay has it.
#}
{% macro cell_batches() %}
    {% set starts %}
        select min(stay_id) as first_stay
        from (
            select
                stay_id,
                ntile((
                    select coalesce(sum(row_count), 0) // {{ var("batch_cells", 100000000) }} + 1
                    from {{ wardhouse.current_rows("staging.staged_codes", has_stays=false) }}
                    where concept is not null and not by_patient
                )::bigint) over (order by stay_id) as batch
            from {{ wardhouse.current_rows("staging.staged_stays") }}
            where outcome = 'kept'
        )
        where batch > 1
        group by batch
    {% endset %}
    {% set firsts = [wardhouse.lowest_id()] + wardhouse.rows_of(starts) | map(attribute="first_stay") | list %}
    {% set ranges = [] %}
    {% for first_stay in firsts %}
        {% do ranges.append((first_stay, 2 ** 63 - 1 if loop.last else loop.nextitem - 1)) %}
    {% endfor %}
    {{ return(ranges if firsts | length > 1 else [("null", "null")]) }}
{% endmacro %}


{# Cells that name no stay are in the first batch. DuckDB can pass this form on to the files. #}
{% macro is_in_cell_batch(stay_id) -%}
    (
        getvariable('first_stay') is null
        or {{ stay_id }} between getvariable('first_stay') and getvariable('last_stay')
        or {{ stay_id }} is null and getvariable('first_stay') = {{ wardhouse.lowest_id() }}
    )
{%- endmacro %}


{% macro lowest_id() %}
    {{ return(-(2 ** 63)) }}
{% endmacro %}
