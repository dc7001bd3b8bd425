{#
    A cohort's rows with point-in-time features; see docs/tasks.md.

    concepts      a concept set, a concept, or a list of either
    window_hours  the windows' lengths
    lag_hours     how long before the prediction the windows end
    aggregates    for measured levels; see window_aggregates(). Other scales have their own
    statics       see static_features()
    attributes    names in core.stays.attributes, or "all"
    scores        names in seeds/scores.csv
    bounds        {concept: [low, high]}; measured values outside are ignored
#}
{% macro feature_view(
    cohort,
    concepts="routine",
    window_hours=[6, 24],
    aggregates=["last", "first", "mean", "min", "max", "spread", "slope", "count", "since"],
    lag_hours=0,
    statics=["age", "sex"],
    attributes=[],
    scores=[],
    bounds={}
) -%}
    {#- Built with any task, so that a run can say which definitions differ and which units look wrong. #}
    {%- do ref("wardhouse", "definitions") -%}
    {%- do ref("wardhouse", "unit_checks") -%}
    {%- set concepts = wardhouse.concepts_in(concepts) -%}
    {%- set window_hours = wardhouse.whole_hours(window_hours, "window_hours", 1) -%}
    {%- set lag_hours = wardhouse.whole_hours(lag_hours, "lag_hours", 0) -%}
    {%- set aggregates, statics = wardhouse.as_list(aggregates), wardhouse.as_list(statics) -%}
    {%- do wardhouse.refuse_unless(aggregates, wardhouse.window_aggregates(), "an aggregate") -%}
    {%- do wardhouse.refuse_unless(statics, wardhouse.static_features(), "known at the prediction time") -%}
    {%- set given = concepts | selectattr("kind", "eq", "treatment") | list -%}
    {%- set measured = {} -%}
    {%- for concept in concepts if concept.kind == "measurement" -%}
        {%- do measured.update({concept.concept: wardhouse.summaries_of(concept, aggregates)}) -%}
    {%- endfor -%}
    {#- dbt must see these while parsing, when no concept is known yet. #}
    {%- set values = wardhouse.within_bounds(wardhouse.all_values(), bounds, measured) -%}
    {%- do ref("wardhouse", "treatments") -%}
    {%- set windows = [] -%}
    {%- for hours in window_hours %}{% for lag in lag_hours %}{% do windows.append((hours, lag)) %}{% endfor %}{% endfor -%}
    {%- set scores, attributes = wardhouse.as_list(scores), wardhouse.attributes_in(attributes) -%}

    {#- Each feature as its record and its SQL. #}
    {%- set columns = [] -%}
    {%- for name in statics -%}
        {%- do columns.append((wardhouse.static_record(name), wardhouse.static_features()[name])) -%}
    {%- endfor -%}
    {%- for attribute in attributes -%}
        {%- do columns.append((wardhouse.attribute_record(attribute.name), wardhouse.attribute_feature(attribute))) -%}
    {%- endfor -%}
    {%- for name in scores -%}
        {%- do columns.append((wardhouse.score_record(name), "scores." ~ name ~ "::float")) -%}
    {%- endfor -%}
    {%- for concept in concepts -%}
        {%- for hours, lag in windows -%}
            {%- set window = concept.kind ~ "_" ~ loop.index -%}
            {#- A shorter window's last value is the longest window's, or null. #}
            {%- for aggregate in wardhouse.summaries_of(concept, aggregates)
                if hours == window_hours | max or aggregate not in ("last", "since") -%}
                {%- do columns.append((
                    wardhouse.window_record(concept, aggregate, hours, lag, bounds.get(concept.concept) if bounds),
                    wardhouse.window_feature(concept, window, aggregate) ~ "::float",
                )) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set records = columns | map("first") | list -%}
    {%- do wardhouse.refuse_names_of_cohort(records, cohort) -%}

    {{ wardhouse.point_in_time_marker() }}
    {{ wardhouse.records_comment(records) }}
    select * from (
    with feature_rows as materialized (select * from {{ wardhouse.current_rows(cohort) }}),

    moments as materialized ({{ wardhouse.number_moments("feature_rows") }}),

    {% if measured %}
        bins as materialized ({{ wardhouse.bin_values(values, measured, windows) }}),
    {% endif %}
    {% for hours, lag in windows %}
        {% if measured %}
            measurement_{{ loop.index }} as ({{ wardhouse.summarise_window("bins", measured, hours, lag, "float") }}),
        {% endif %}
        {% if given %}
            treatment_{{ loop.index }} as ({{ wardhouse.summarise_treatments(given, hours, lag) }}),
        {% endif %}
    {% endfor %}
    {% if scores %}
        scores as ({{ wardhouse.scores_at("moments", scores) }}),
    {% endif %}

    reporting as (
        select site, hospital_id, record_system, list(concept) as concepts
        from {{ wardhouse.current_rows(ref("wardhouse", "coverage"), has_stays=false) }}
        where is_reported and concept in {{ wardhouse.names_of(given) }}
        group by all
    )

    select
        feature_rows.*,
        {%- for record, sql in columns %}
        {{ sql }} as "{{ record.feature | replace('"', '""') }}",
        {%- endfor %}
    from feature_rows
    inner join moments using (site, stay_id, prediction_minute)
    left join {{ wardhouse.current_rows(ref("wardhouse", "stays")) }} as stays using (site, stay_id)
    {%- if scores %}
    left join scores using (site, stay_id, prediction_minute)
    {%- endif %}
    left join reporting
        on stays.site = reporting.site
        and stays.hospital_id = reporting.hospital_id
        and stays.record_system is not distinct from reporting.record_system
    {%- for _ in windows %}
        {{ "left join measurement_" ~ loop.index ~ " using (moment)" if measured }}
        {{ "left join treatment_" ~ loop.index ~ " using (moment)" if given }}
    {%- endfor %}
    )
    {{ wardhouse.point_in_time_marker() }}
{%- endmacro %}


{# DuckDB would call the second column age_1, and age would be no feature. #}
{% macro refuse_names_of_cohort(records, cohort) %}
    {% if execute and cohort is not string %}
        {% set taken = adapter.get_columns_in_relation(cohort) | map(attribute="name") | map("lower") | list %}
        {% for record in records if record.feature | lower in taken %}
            {% do exceptions.raise_compiler_error(
                cohort.schema ~ "." ~ cohort.identifier ~ " has a column named " ~ record.feature
                ~ ", and feature_view() makes a feature of that name. Give the column another name"
                ~ " (in the cohort's `keep`), or leave the feature out."
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro within_bounds(values, bounds, measured) -%}
    {%- if not (bounds and execute) %}{{ return(values) }}{% endif -%}
    {%- do wardhouse.refuse_unless(bounds | list, measured | list, "among the measured concepts") -%}
    (
        select * from {{ values }}
        where case concept
            {%- for concept, (low, high) in bounds.items() %}
            when {{ wardhouse.literal(concept) }} then value between {{ low | float }} and {{ high | float }}
            {%- endfor %}
            else true
        end
    )
{%- endmacro %}


{# Brackets the SQL that `wardhouse audit` checks by rebuilding rather than by reading. #}
{% macro point_in_time_marker() -%}
    /* point in time */
{%- endmacro %}


{# The mean of urine volumes, say, would only tell how often the bag was emptied. #}
{% macro summaries_of(concept, aggregates) %}
    {% if concept.kind == "treatment" %}
        {{ return({"rate": ["hours", "max"], "amount": ["given", "sum"], "flag": ["given"]}[concept.scale]) }}
    {% endif %}
    {{ return({"level": aggregates, "amount": ["sum"], "grade": ["last", "max"], "flag": ["max"]}[concept.scale]) }}
{% endmacro %}


{% macro window_feature(concept, window, name) -%}
    {%- set summary = window ~ '."' ~ concept.concept ~ '"' -%}
    {%- if concept.kind == "treatment" -%}
        {#- No record means no treatment only at a hospital that reports it, during the stay. -#}
        case
            when {{ summary }} is not null then {{ summary }}."{{ name }}"
            when {{ wardhouse.literal(concept.concept) }} in reporting.concepts
                and prediction_minute <= stays.observed_minutes then 0
        end
    {%- elif name == "count" -%}
        coalesce({{ summary }}."count", 0)
    {%- else -%}
        {{ summary }}."{{ name }}"
    {%- endif -%}
{%- endmacro %}


{% macro whole_hours(given, argument, least) %}
    {% set hours = wardhouse.as_list(given) | unique | list %}
    {% if not hours or hours | reject("integer") | list or hours | min < least %}
        {% do exceptions.raise_compiler_error(argument ~ " takes whole numbers from " ~ least ~ ", not " ~ given ~ ".") %}
    {% endif %}
    {{ return(hours) }}
{% endmacro %}
