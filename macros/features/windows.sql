{#
    Point-in-time windows, for features, scores, sequences and the hourly grid alike.

    A window of `hours` that ends `lag` hours before the moment t holds the values with
    t - 60 (lag + hours) <= minute < t - 60 lag that were known before t and not yet revised.
    This gathers each stay's moments and records; models_py/warehouse/windows sweeps them once.

    rows       a relation with site, stay_id and prediction_minute. All of its columns are kept
    columns    those to add, each from window_column()
    records    a relation from as_records(), or several joined by `union all`
    type       float or double

    with_windows("cohorts.aki_6h", [window_column("peak", "lactate", "max", 24)], as_records(all_values()))
    gives the cohort's rows with `peak`, which is null where no lactate is in the window.
#}
{% macro with_windows(rows, columns, records, type="double") -%}
    {%- if not columns %}{{ return("select * from " ~ rows) }}{% endif -%}
    {%- set concepts = columns | map(attribute="concept") | unique | list -%}
    {%- set wanted, reaches = [], [] -%}
    {%- for column in columns -%}
        {%- do wanted.append([concepts.index(column.concept), column.aggregate, column.hours, column.lag]) -%}
        {%- do reaches.append((column.hours + column.lag) * 60) -%}
    {%- endfor -%}
    with swept_stays as materialized (
        select
            site,
            stay_id,
            row_number() over ()::integer as stay,
            min(prediction_minute) - {{ reaches | max }} as earliest_minute,
            max(prediction_minute) as last_moment,
            list(swept_row) as stay_rows
        from {{ rows }} as swept_row
        group by site, stay_id
    ),

    stay_records as (
        select
            stay,
            list({
                'concept': number,
                'minute': minute::integer,
                'known_minute': known_minute::integer,
                'end_minute': coalesce(end_minute, 2147483647)::integer,
                'value': value::double
            }) as charted
        from ({{ records }})
        inner join (
            select unnest({{ wardhouse.literals(concepts) }}) as concept, unnest(range({{ concepts | length }}))::smallint as number
        ) using (concept)
        inner join swept_stays using (site, stay_id)
        where last_minute >= earliest_minute and known_minute < last_moment
        group by stay
    )

    select swept_row.*, * exclude (swept_row)
    from (
        select
            unnest(stay_rows) as swept_row,
            {%- for column in columns %}
            unnest(swept[{{ loop.index }}]) as "{{ column.name }}",
            {%- endfor %}
        from (
            select
                stay_rows,
                wardhouse_windows_{{ type }}(
                    '{{ wanted | tojson }}',
                    list_transform(stay_rows, lambda swept_row: swept_row.prediction_minute::integer),
                    charted
                ) as swept
            from swept_stays
            left join stay_records using (stay)
        )
    )
{%- endmacro %}


{# A treatment's window needs a column of `given` beside its others. #}
{% macro window_column(name, concept, aggregate, hours, lag=0) %}
    {{ return({"name": name, "concept": concept, "aggregate": aggregate, "hours": hours, "lag": lag}) }}
{% endmacro %}


{# In hours. #}
{% macro longer_than_any_stay() %}
    {{ return(10 * 365 * 24) }}
{% endmacro %}


{# Those that feature_view() offers for a level. #}
{% macro window_aggregates() %}
    {{ return(["last", "first", "mean", "sum", "min", "max", "spread", "slope", "count", "since"]) }}
{% endmacro %}


{# Values as the sweep takes them. In hindsight a value is known at once, in its final form. #}
{% macro as_records(values, hindsight=false) -%}
    select
        site,
        stay_id,
        concept,
        minute,
        minute as last_minute,
        {{ "minute" if hindsight else "known_minute" }} as known_minute,
        revised_minute as end_minute,
        value
    from {{ values }}
    {{ "where revised_minute is null" if hindsight }}
{%- endmacro %}


{# Treatments as the sweep takes them. An order does not show that a dose was given. #}
{% macro treatment_records(concepts) -%}
    select site, stay_id, concept, start_minute, end_minute, known_minute, end_minute, value
    from {{ wardhouse.current_rows(ref("wardhouse", "treatments")) }}
    where not is_order or concept in {{ wardhouse.names_of(concepts | selectattr("scale", "eq", "flag")) }}
{%- endmacro %}


{# Measured and derived values as one relation. #}
{% macro all_values() -%}
    (
        {%- for model in ("measurements", "derived_measurements") %}
        select site, stay_id, concept, minute, known_minute, revised_minute, value
        from {{ wardhouse.current_rows(ref("wardhouse", model)) }}
        {{ "union all" if not loop.last }}
        {%- endfor %}
    )
{%- endmacro %}
