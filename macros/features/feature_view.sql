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
    {%- set aggregates, statics = wardhouse.as_list(aggregates) | unique | list, wardhouse.as_list(statics) -%}
    {%- do wardhouse.refuse_unless(aggregates, wardhouse.window_aggregates(), "an aggregate") -%}
    {%- do wardhouse.refuse_unless(statics, wardhouse.static_features(), "known at the prediction time") -%}
    {%- set given = concepts | selectattr("kind", "eq", "treatment") | list -%}
    {%- set measured = concepts | selectattr("kind", "eq", "measurement") | map(attribute="concept") | list -%}
    {%- set charted = wardhouse.as_records(wardhouse.within_bounds(wardhouse.all_values(), bounds, measured))
        ~ " union all " ~ wardhouse.treatment_records(given) -%}
    {%- set windows = [] -%}
    {%- for hours in window_hours %}{% for lag in lag_hours %}{% do windows.append((hours, lag)) %}{% endfor %}{% endfor -%}
    {%- set scores, attributes = wardhouse.as_list(scores), wardhouse.attributes_in(attributes) -%}

    {#- The features of the stay and the scores, each as its record and its SQL. #}
    {%- set facts = [] -%}
    {%- for name in statics -%}
        {%- do facts.append((wardhouse.static_record(name), wardhouse.static_features()[name])) -%}
    {%- endfor -%}
    {%- for attribute in attributes -%}
        {%- do facts.append((wardhouse.attribute_record(attribute.name), wardhouse.attribute_feature(attribute))) -%}
    {%- endfor -%}
    {%- for name in scores -%}
        {%- do facts.append((wardhouse.score_record(name), "scores." ~ name ~ "::float")) -%}
    {%- endfor -%}

    {#- The windows, each as its record and its SQL over the columns that are swept. #}
    {%- set summaries, swept = [], [] -%}
    {%- for concept in concepts -%}
        {%- for hours, lag in windows -%}
            {%- set is_given = wardhouse.window_record(concept, "given", hours, lag, none).feature if concept in given -%}
            {%- if is_given %}{% do swept.append(wardhouse.window_column(is_given, concept.concept, "given", hours, lag)) %}{% endif -%}
            {#- A shorter window's last value is the longest window's, or null. #}
            {%- for aggregate in wardhouse.summaries_of(concept, aggregates)
                if hours == window_hours | max or aggregate not in ("last", "since") -%}
                {%- set record = wardhouse.window_record(concept, aggregate, hours, lag, bounds.get(concept.concept) if bounds) -%}
                {%- do swept.append(wardhouse.window_column(record.feature, concept.concept, aggregate, hours, lag)) -%}
                {%- do summaries.append((record, wardhouse.window_feature(record, is_given))) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set swept = swept | unique(attribute="name") | list -%}
    {%- set records = (facts + summaries) | map("first") | list -%}
    {%- do wardhouse.refuse_names_of_cohort(records, cohort) -%}

    {{ wardhouse.point_in_time_marker() }}
    {{ wardhouse.json_comment("features", records) }}
    select * from (
    with feature_rows as materialized (select * from {{ wardhouse.current_rows(cohort) }}),

    {% if scores %}
        scores as ({{ wardhouse.scores_at("(select distinct site, stay_id, prediction_minute from feature_rows)", scores) }}),
    {% endif %}

    reporting as (
        select site, hospital_id, record_system, list(concept) as concepts
        from {{ wardhouse.current_rows(ref("wardhouse", "coverage"), has_stays=false) }}
        where is_reported and concept in {{ wardhouse.names_of(given) }}
        group by all
    ),

    with_facts as (
        select
            feature_rows.*,
            {%- for record, sql in facts %}
            {{ sql }} as "{{ record.feature | replace('"', '""') }}",
            {%- endfor %}
            {#- No record means no treatment only at a hospital that reports it, during the stay. #}
            {%- for concept in given %}
            {{ wardhouse.literal(concept.concept) }} in reporting.concepts and prediction_minute <= stays.observed_minutes
                as "{{ concept.concept }} would be recorded",
            {%- endfor %}
        from feature_rows
        left join {{ wardhouse.current_rows(ref("wardhouse", "stays")) }} as stays using (site, stay_id)
        {%- if scores %}
        left join scores using (site, stay_id, prediction_minute)
        {%- endif %}
        left join reporting
            on stays.site = reporting.site
            and stays.hospital_id = reporting.hospital_id
            and stays.record_system is not distinct from reporting.record_system
    )

    select
        *
        {%- if swept %} exclude (
            {%- for column in swept %} "{{ column.name }}",{% endfor %}
            {%- for concept in given %} "{{ concept.concept }} would be recorded",{% endfor -%}
        ){% endif %},
        {%- for record, sql in summaries %}
        {{ sql }} as "{{ record.feature }}",
        {%- endfor %}
    from ({{ wardhouse.with_windows("with_facts", swept, charted, "float") }}) as swept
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
    {%- do wardhouse.refuse_unless(bounds | list, measured, "among the measured concepts") -%}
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


{# `is_given` names the column that says whether a treatment has a record in the window. #}
{% macro window_feature(record, is_given) -%}
    {%- set value = 'swept."' ~ record.feature ~ '"' -%}
    {%- if is_given -%}
        case
            when swept."{{ is_given }}" is not null then {{ value }}
            when "{{ record.concept }} would be recorded" then 0
        end
    {%- elif record.aggregate == "count" -%}
        coalesce({{ value }}, 0)
    {%- else -%}
        {{ value }}
    {%- endif -%}
{%- endmacro %}


{% macro whole_hours(given, argument, least) %}
    {% set hours = wardhouse.as_list(given) | unique | list %}
    {% if not hours or hours | reject("integer") | list or hours | min < least %}
        {% do exceptions.raise_compiler_error(argument ~ " takes whole numbers from " ~ least ~ ", not " ~ given ~ ".") %}
    {% endif %}
    {{ return(hours) }}
{% endmacro %}
