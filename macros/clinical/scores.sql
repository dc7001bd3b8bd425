{#
    Scores and their parts (`<score>_<part>`) at each row's prediction_minute, from
    seeds/score_bands.csv, where the hospital reports what they need: see where_reported().
    With `hindsight`, a value counts from when it was taken rather than from when it was known.
#}
{% macro scores_at(rows, names, hindsight=false) -%}
    {{ wardhouse.where_reported("(" ~ wardhouse.points_at(rows, names, hindsight) ~ ")", names) }}
{%- endmacro %}


{#
    scores_at() from whatever was recorded. A part with no input is null and adds nothing.
    A part has the most points of any of its bands: greatest((map < 70)::integer * 1, ...).
    Inputs are rounded, since 100.4 F stored in single precision converts to a hair over 38 C.
#}
{% macro points_at(rows, names, hindsight=false) -%}
    {%- do ref("wardhouse", "scores") -%}
    {%- do ref("wardhouse", "score_bands") -%}
    {%- set values = wardhouse.all_values() -%}
    {%- set stays = wardhouse.current_rows(ref("wardhouse", "stays")) -%}
    {%- set starts = wardhouse.current_rows(ref("wardhouse", "record_starts")) -%}
    {%- if wardhouse.stored_option("scored_from") != "any_time" -%}
        {%- set values = "(select charted.* from " ~ values ~ " as charted inner join " ~ starts
            ~ " using (site, stay_id) where minute >= score_minute)" -%}
    {%- endif -%}
    {%- set scores = wardhouse.scores_named(names) -%}
    {%- set bands = wardhouse.bands_of(names) -%}
    {%- set inputs = wardhouse.with_windows(
        "scored_rows", wardhouse.score_windows(scores, bands), wardhouse.as_records(values, hindsight)
    ) -%}

    with scored_rows as (select site, stay_id, prediction_minute from {{ rows }})

    select * from (
        with parts as (
            select
                site,
                stay_id,
                prediction_minute,
                {%- for score in scores %}
                    {%- for part in wardhouse.parts_of(score.score, bands) %}
                greatest(
                    {%- for band in bands if band.score == score.score and band.part == part %}
                    (round({{ wardhouse.band_input(score, band) }}, 4) {{ band.comparison }} {{ band.threshold }})::integer * {{ band.points }}
                    {{- "," if not loop.last }}
                    {%- endfor %}
                ) as {{ score.score }}_{{ part }},
                    {%- endfor %}
                {%- endfor %}
            from ({{ inputs }})
            left join {{ stays }} as stays using (site, stay_id)
        )

        select
            *,
            {%- for score in scores %}
            list_{{ score.combine }}([
                {%- for part in wardhouse.parts_of(score.score, bands) -%}
                    {{ score.score }}_{{ part }},
                {%- endfor -%}
            ])::integer as {{ score.score }},
            {%- endfor %}
        from parts
    )
{%- endmacro %}


{#
    The rows of `points`, which has the columns of points_at(), with `<score>_parts_known`.
    A missing test counts as normal for a patient, but not for a hospital: a score is null at
    those in quality.score_gaps, and so are the points of a part that the gap puts in doubt.
    A score is also null if nothing but facts about the stay is known.
#}
{% macro where_reported(points, names) -%}
    {%- do ref("wardhouse", "score_bands") -%}
    {%- set bands = wardhouse.bands_of(names) -%}
    {%- set measured = bands | rejectattr("input", "in", wardhouse.stay_inputs()) | list -%}
    {%- set scores = bands | map(attribute="score") | unique | list -%}
    select
        * exclude (gaps) replace (
            {%- for score in scores %}
            case
                when not coalesce(gaps.{{ score }}, false)
                    and coalesce({{ (wardhouse.part_columns([score], measured) or wardhouse.part_columns([score], bands)) | join(", ") }}) is not null
                    then {{ score }}
            end as {{ score }}{{ "," if not loop.last }}
            {%- endfor %}
        ),
        {%- for score in scores %}
        list_count([{{ wardhouse.part_columns([score], bands) | join(", ") }}])::integer as {{ score }}_parts_known,
        {%- endfor %}
    from (
        select
            points.* replace (
                {%- for column in wardhouse.part_columns(scores, bands) %}
                if(list_contains(gaps.{{ column }}, points.{{ column }}), null, points.{{ column }}) as {{ column }}
                {{- "," if not loop.last }}
                {%- endfor %}
            ),
            gaps
        from {{ points }} as points
        left join {{ wardhouse.current_rows(ref("wardhouse", "stays")) }} as stays
            on points.site = stays.site and points.stay_id = stays.stay_id
        left join (
            select
                site,
                hospital_id,
                record_system,
                {%- for score in scores %}
                bool_or(score = '{{ score }}') as {{ score }},
                    {%- for part in wardhouse.parts_of(score, bands) %}
                flatten(list(doubtful_points) filter (where score = '{{ score }}' and part = '{{ part }}')) as {{ score }}_{{ part }},
                    {%- endfor %}
                {%- endfor %}
            from {{ wardhouse.current_rows(ref("wardhouse", "score_gaps"), has_stays=false) }}
            group by all
        ) as gaps
            on stays.site = gaps.site
            and stays.hospital_id = gaps.hospital_id
            and stays.record_system is not distinct from gaps.record_system
    )
{%- endmacro %}


{# Their rows of seeds/scores.csv, in its order. None while dbt only parses the project. #}
{% macro scores_named(names) %}
    {% if not execute %}{{ return([]) }}{% endif %}
    {% set query %}
        select
            rowid,  -- rows_of() sorts by the first column
            * replace (if(score = 'sofa', {{ wardhouse.stored_option("sofa_hours") }}, window_hours) as window_hours)
        from seeds.scores
    {% endset %}
    {% set scores = wardhouse.rows_of(query) %}
    {% do wardhouse.refuse_unless(names, scores | map(attribute="score") | list, "a score") %}
    {{ return(scores | selectattr("score", "in", names) | list) }}
{% endmacro %}


{# Their rows of seeds/score_bands.csv, such as: sofa, respiratory, pf_ratio < 400 gives 1 point. #}
{% macro bands_of(names) %}
    {% set bands = wardhouse.rows_of("select rowid, * from seeds.score_bands") if execute else [] %}
    {{ return(bands | selectattr("score", "in", names) | list) }}
{% endmacro %}


{% macro parts_of(name, bands) %}
    {{ return(bands | selectattr("score", "eq", name) | map(attribute="part") | unique | list) }}
{% endmacro %}


{# Such as ["sofa_respiratory", "sofa_coagulation", ...]. #}
{% macro part_columns(names, bands) %}
    {% set columns = [] %}
    {% for name in names %}
        {% for part in wardhouse.parts_of(name, bands) %}
            {% do columns.append(name ~ "_" ~ part) %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The windows that the bands read, each once. #}
{% macro score_windows(scores, bands) %}
    {% set windows = [] %}
    {% for score in scores %}
        {% for band in bands if band.score == score.score %}
            {% for concept in wardhouse.history_inputs().get(band.input, []) %}
                {% do windows.append(wardhouse.history_window(concept)) %}
            {% endfor %}
            {% if band.input not in wardhouse.stay_inputs() %}
                {% do windows.append(wardhouse.band_window(score, band)) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(windows | unique(attribute="name") | list) }}
{% endmacro %}


{# Inputs of scores that are facts about the stay, not values in time. #}
{% macro stay_inputs() %}
    {% set is_ill = wardhouse.history_window("severe_chronic_illness").name %}
    {% set is_elective = wardhouse.history_window("elective_surgery").name %}
    {{ return({
        "age": "stays.age",
        "days_in_unit": "prediction_minute / 1440",
        "from_ward_or_hospital": "(stays.admitted_from in ('ward', 'step_down', 'other_hospital'))::integer",
        "severe_chronic_illness": is_ill,
        "chronic_illness_not_elective": is_ill ~ " * (1 - coalesce(" ~ is_elective ~ ", 0))",
    }) }}
{% endmacro %}


{# Those that come from the patient's history, with their concepts. Once known, they hold for the stay. #}
{% macro history_inputs() %}
    {{ return({
        "severe_chronic_illness": ["severe_chronic_illness"],
        "chronic_illness_not_elective": ["severe_chronic_illness", "elective_surgery"],
    }) }}
{% endmacro %}


{% macro history_window(concept) %}
    {{ return(wardhouse.window_column(concept ~ "_ever", concept, "max", wardhouse.longer_than_any_stay())) }}
{% endmacro %}


{# The worst value is the lowest for a band such as `< 90`, and else the highest. #}
{% macro band_window(score, band) %}
    {% set aggregate = "last" if score.pick == "last" else "min" if band.comparison[0] == "<" else "max" %}
    {% set name = [band.input, aggregate, score.window_hours] | join("_") %}
    {{ return(wardhouse.window_column(name, band.input, aggregate, score.window_hours)) }}
{% endmacro %}


{# SQL for the value that a band compares, such as "map_min_24". #}
{% macro band_input(score, band) -%}
    {{ wardhouse.stay_inputs().get(band.input) or '"' ~ wardhouse.band_window(score, band).name ~ '"' }}
{%- endmacro %}


{# Scores at the end of each hour of `hours`, in hindsight. `as_recorded` gives points_at(). #}
{% macro hourly_scores(hours, names, as_recorded=false) -%}
    {%- set rows = "(select site, stay_id, hour * 60 + 60 as prediction_minute from " ~ hours ~ ")" -%}
    select site, stay_id, prediction_minute // 60 - 1 as hour, * exclude (site, stay_id, prediction_minute)
    from ({{ wardhouse.points_at(rows, names, true) if as_recorded else wardhouse.scores_at(rows, names, true) }})
{%- endmacro %}
