{#
    Who is predicted for, when, and with what outcome; see docs/tasks.md. Expressions are SQL over
    core.stays and `joins`; all but predict_at and until may also use prediction_minute.

    predict_at      minute of the (first) prediction
    label           true, false, or null if unknown
    steps           (name, condition) pairs; a row whose condition is null is left out
    every_hours     predict again at this interval, up to the minute `until` or the stay's end
    onset           minute at which the outcome began, or null if it never did
    horizon_hours   in place of `label`: onset within this time, which starts gap_hours ahead
    joins           {name: relation} with one row per site and stay_id
    keep            {name: expression} for further columns, which are never features
    onset_known     minute at which the onset became known, if later than it began
    followed_until  "unit", "hospital", or the last minute at which an onset would have been seen
    gap_label       the label of an onset that comes before the gap is over
    outcome_steps   as `steps`, for what shows only in hindsight that the outcome is undefined

    title, who, when, outcome   the task in a reader's words, for the top of its report
#}
{% macro cohort(
    predict_at, label=none, steps=[], every_hours=none, until=none, onset=none,
    horizon_hours=none, gap_hours=0, joins={}, keep={},
    onset_known=none, followed_until=none, gap_label=none, outcome_steps=[],
    title=none, who=none, when=none, outcome=none
) -%}
    {%- do config(post_hook="{{ wardhouse.record_attrition() }}") -%}
    {%- if (label is none) == (horizon_hours is none) or horizon_hours and not onset -%}
        {%- do exceptions.raise_compiler_error("cohort() takes either label, or onset with horizon_hours.") -%}
    {%- endif -%}
    {%- if not horizon_hours and (followed_until is not none or gap_label is not none) -%}
        {%- do exceptions.raise_compiler_error("followed_until and gap_label need onset with horizon_hours.") -%}
    {%- endif -%}
    {%- set opens = "prediction_minute + " ~ gap_hours * 60 -%}
    {%- if horizon_hours and followed_until is none and "any_death_minute" in onset | lower -%}
        {#- The dead must pass this too, or a site without follow-up would keep only its deaths. -#}
        {%- set followed_until = "stays.follow_up_days * 24 * 60" -%}
        {%- set outcome_steps = outcome_steps | list + [(
            "outcome known: followed for long enough after discharge",
            followed_until ~ " >= " ~ opens ~ " + " ~ horizon_hours * 60,
        )] -%}
    {%- endif -%}
    {%- set counts = wardhouse.is_within(onset, followed_until) -%}
    {#- An alert before an onset that is no outcome, such as one on the ward, is not true. -#}
    {%- set counted_onset = onset if counts == "true" else "if(" ~ counts ~ ", " ~ onset ~ ", null)" -%}
    {%- if horizon_hours -%}
        {%- set closes = opens ~ " + " ~ horizon_hours * 60 -%}
        {%- set label = "case when (" ~ onset ~ ") < " ~ closes ~ " then " ~ counts ~ " when "
            ~ wardhouse.is_followed(onset, closes, followed_until) ~ " then false end" -%}
    {%- endif -%}
    {%- if onset and gap_hours -%}
        {%- set label = "if((" ~ onset ~ ") < " ~ opens ~ " and " ~ counts ~ ", "
            ~ ("null" if gap_label is none else gap_label) ~ ", " ~ label ~ ")" -%}
    {%- endif -%}
    {%- set all_steps = steps | list + [
        ("in the unit at the prediction time", "observed_minutes >= prediction_minute"),
        ("alive at the prediction time", "coalesce(death_minute > prediction_minute, true)"),
    ] + (
        [("outcome not yet present", "not " ~ wardhouse.was_known(onset_known or onset))] if onset else []
    ) + outcome_steps | list + [("outcome known", "label is not null")] -%}
    {%- set description = {"title": title, "who": who, "when": when, "outcome": outcome} -%}
    {%- do wardhouse.refuse_unless_texts(description, "cohort()") -%}
    {{ wardhouse.json_comment("description", description) }}
    select * exclude (criteria, steps_passed)
    from (
        {{ wardhouse.candidates_marker() }}
        select
            site,
            stay_id,
            patient_id,
            prediction_minute,
            {#- -1 marks a number that is no label, for record_attrition() to refuse. #}
            if(try_cast({{ label }} as double) not in (0, 1), -1, ({{ label }})::boolean::integer) as label,
            {%- for name, expression in dict({"onset_minute": counted_onset} if onset else {}, **keep).items() %}
            {{ expression }} as {{ name }},
            {%- endfor %}
            {{ wardhouse.literals(["all stays"] + all_steps | map("first") | list) }} as criteria,
            case
                {%- for name, condition in all_steps %}
                when ({{ condition }}) is not true then {{ loop.index0 }}
                {%- endfor %}
                else {{ all_steps | length }}
            end as steps_passed
        from {{ wardhouse.current_rows(ref("wardhouse", "stays")) }} as stays
        {%- for name, relation in joins.items() %}
        left join {{ wardhouse.current_rows(relation) }} as {{ name }} using (site, stay_id)
        {%- endfor %}
        cross join lateral (
            {%- set first = "floor(" ~ predict_at ~ ")::integer" %}
            {%- if every_hours %}
            {#- A stay too short for any prediction still needs a row, to be counted as left out. #}
            select unnest([{{ first }}] || range(
                {{ first }} + {{ (every_hours * 60) | int }},
                least(coalesce(observed_minutes, 0), {{ until or "null" }})::integer + 1,
                {{ (every_hours * 60) | int }}
            ))::integer as prediction_minute
            {%- else %}
            select {{ first }} as prediction_minute
            {%- endif %}
        )
        {{ wardhouse.candidates_marker() }}
    )
    where steps_passed = {{ all_steps | length }}
{%- endmacro %}


{# For a cohort's `steps`: whether this minute, which may be null, came before the prediction. #}
{% macro was_known(minute) -%}
    coalesce(({{ minute }}) < prediction_minute, false)
{%- endmacro %}


{# Whether an onset came before the end of the setting that was asked for; null if that is unknown. #}
{% macro is_within(onset, setting) -%}
    {%- if setting not in ("unit", "hospital") %}{{ return("true") }}{% endif -%}
    {%- set died_there, end = {
        "unit": ("died_in_unit", "los_minutes"),
        "hospital": ("coalesce(died_in_hospital, nullif(died_in_unit, false))", "hospital_discharge_minute"),
    }[setting] -%}
    {#- A death is often timed a little after the discharge, so its recorded place comes first. -#}
    coalesce(
        if(({{ onset }}) = death_minute, coalesce({{ died_there }}, nullif(stays.discharged_to = 'died', false)), null),
        nullif(({{ onset }}) <= observed_minutes, false),
        ({{ onset }}) <= {{ end }}
    )
{%- endmacro %}


{# Whether no onset before the minute `closes` means that there was none. #}
{% macro is_followed(onset, closes, followed_until=none) -%}
    {%- set words = modules.re.findall("[a-z_]+", onset | lower) -%}
    {%- set is_death = words | select("in", ["death_minute", "any_death_minute", "died_in_unit", "died_in_hospital"]) | list -%}
    {%- set in_unit = not is_death or "died_in_unit" in words and "died_in_hospital" not in words -%}
    {%- set until = followed_until if followed_until is not none else "unit" if in_unit else wardhouse.alive_until() -%}
    {#- A stay that ends had no onset in the unit. A record that merely stops does not tell. #}
    {%- set has_ended = {
        "unit": "died_in_unit is not null" if is_death else "los_minutes is not null",
        "hospital": "coalesce(died_in_hospital, nullif(died_in_unit, false)) is not null"
            ~ ("" if is_death else " or hospital_discharge_minute is not null"),
    } -%}
    (
        {%- if until in has_ended -%}
            {{ has_ended[until] }} or ({{ onset }}) is not null or observed_minutes >= {{ closes }}
        {%- else -%}
            ({{ until }}) >= {{ closes }}
        {%- endif -%}
    )
    {%- if is_death %}
        and (({{ onset }}) is not null or not {{ wardhouse.is_untimed_death(in_unit or until == "unit") }})
    {%- endif -%}
{%- endmacro %}


{% macro is_untimed_death(in_unit=false) -%}
    coalesce(death_minute is null and (
        died_in_unit or stays.discharged_to = 'died'{{ "" if in_unit else " or died_in_hospital" }}
    ), false)
{%- endmacro %}


{# An unknown outcome is not survival: then only the time in the unit counts. #}
{% macro alive_until() -%}
    coalesce(death_minute, greatest(observed_minutes, if(not died_in_hospital, hospital_discharge_minute, null)))
{%- endmacro %}


{# Step-down patients are far less ill, and only some databases hold them. #}
{% macro adults_in_intensive_care(keep_step_down=none) %}
    {{ return(
        [("intensive care", "setting = 'icu'"), ("adult", "age >= 18")]
        + ([] if wardhouse.keeps_step_down(keep_step_down) else [("not a step-down stay", "not is_step_down")])
    ) }}
{% endmacro %}


{# For a cohort's `who`: those whom adults_in_intensive_care() keeps. #}
{% macro adults_in_words(keep_step_down=none) %}
    {{ return("Adults in intensive care" ~ (" or a step-down unit" if wardhouse.keeps_step_down(keep_step_down) else "")) }}
{% endmacro %}


{% macro keeps_step_down(choice) %}
    {% set keeps = var("keep_step_down", false) if choice is none else choice %}
    {% do wardhouse.refuse_unless([keeps], [true, false], "a choice of keep_step_down") %}
    {{ return(keeps) }}
{% endmacro %}


{# For a cohort's `joins`: the stays at hospitals that report a concept, with `is_reported`. #}
{% macro reporting(concept) -%}
    (
        select site, stay_id, is_reported
        from {{ ref("wardhouse", "stays") }} as stays
        inner join {{ ref("wardhouse", "coverage") }} as coverage using (site, hospital_id)
        where coverage.concept = {{ wardhouse.literal(concept) }}
            and stays.record_system is not distinct from coverage.record_system
    )
{%- endmacro %}
