{#
    Survivors at their discharge from intensive care to a ward. The event is a return or death within
    the hospital admission, more than `after_hours` and at most `within_hours` later: to die on the ward
    is no successful discharge. With `iread`, a do-not-resuscitate order there is an event too.

    `as_published` is for the iREAD study alone. It keeps those who leave hospital from the unit, and
    looks a day ahead in MIMIC-III, where a trip to theatre cannot be told from a discharge.
#}
{% macro readmission_cohort(within_hours=none, after_hours=0, iread=false, as_published=false) -%}
    {%- set death = "if(coalesce(died_in_hospital, death_minute <= hospital_discharge_minute, true), death_minute, null)" -%}
    {%- set delay = "(least(next_stay_minute, " ~ death ~ (", ward_dnr_minute" if iread else "") ~ ") - prediction_minute)" -%}
    {%- set horizon = within_hours * 60 if within_hours else "null" -%}
    {%- set label -%}
        case
            when after.stay_id is null then null
            when {{ delay }} is not null then {{ delay }} <= coalesce({{ horizon }}, {{ delay }})
                {#- A later return shows that the patient was alive until then. #}
            when {{ wardhouse.is_untimed_death() }} then null
            when died_in_hospital is not null or follow_up_minutes >= {{ horizon }} then false
        end
    {%- endset -%}
    {%- do config(meta={"uses_hindsight": {
        "not moved straight to another intensive care unit":
            "The ward knows where it sends a patient. The record shows it only when the next stay begins.",
    }}) -%}
    {%- set limits = (["after " ~ after_hours ~ " hours"] if after_hours else [])
        + (["within " ~ within_hours ~ " hours"] if within_hours else []) -%}
    {%- set period = " " ~ limits | join(" and ") if limits else "" -%}
    {%- set other_events = ", death or a do-not-resuscitate order" if iread else " or death" -%}
    {{ wardhouse.cohort(
        title="ICU readmission" ~ other_events ~ period,
        who="Adults who leave intensive care " ~ ("alive" if as_published else "for a ward or step-down unit")
            ~ (" with no do-not-resuscitate order" if iread else "")
            ~ (", and do not have the outcome in the first " ~ after_hours ~ " hours" if after_hours else ""),
        when="At discharge from the unit",
        outcome="A return to intensive care" ~ other_events ~ period ~ ", in the same hospital admission",
        predict_at="los_minutes",
        label=label,
        joins={"after": ref("wardhouse", "after_discharge")},
        steps=wardhouse.adults_in_intensive_care(keep_step_down=false) + [
            ("the site links the stays of a hospital admission", "admission_id is not null"),
            ("survived the unit", "not died_in_unit"),
            ("not moved straight to another intensive care unit",
                "discharged_to is distinct from 'icu' and coalesce(gap_minutes > 60, true)"),
            ("in MIMIC-III, no return in under 24 h (looks ahead)",
                "coalesce(site_format != 'mimic_iii' or gap_minutes >= 24 * 60, true)") if as_published
            else ("discharged to a ward or step-down unit", "coalesce(discharged_to in ('ward', 'step_down'), true)"),
        ] + (
            [("no do-not-resuscitate order at discharge", "is_dnr_at_discharge is not true")] if iread else []
        ),
        outcome_steps=(
            [] if as_published else
            [("outcome defined: over an hour on the ward", delay ~ " is not null or coalesce(follow_up_minutes > 60, true)")]
        ) + (
            [("outcome defined: no event in the first " ~ after_hours ~ " h",
                "coalesce(" ~ delay ~ " > " ~ after_hours * 60 ~ ", true)")]
            if after_hours else []
        ),
        keep={
            "time_to_event_minutes": "case when label = 1 then " ~ delay ~ " when follow_up_minutes > " ~ horizon
                ~ " then " ~ horizon ~ " else follow_up_minutes end::integer",
            "is_censored": "label = 0",
        },
    ) }}
{%- endmacro %}


{% macro discharge_features(cohort, concepts="routine") -%}
    {{ wardhouse.feature_view(cohort, concepts=concepts, **wardhouse.discharge_settings()) }}
{%- endmacro %}


{% macro discharge_settings() %}
    {{ return({
        "window_hours": 24,
        "aggregates": ["last", "mean", "min", "max", "slope"],
        "statics": ["age", "sex", "hours_in_unit", "hours_before_unit"],
    }) }}
{% endmacro %}


{# What discharge_features() would give, for a cohort whose rows and concepts `discharges` has. #}
{% macro shared_discharge_features(cohort, concepts="routine") -%}
    {%- set settings = wardhouse.discharge_settings() -%}
    select
        cohort.*,
        {%- for name in settings.statics %}
        discharges."{{ name }}",
        {%- endfor %}
        {%- for concept in wardhouse.concepts_in(concepts) %}
        {%- for aggregate in wardhouse.summaries_of(concept, settings.aggregates) %}
        discharges."{{ wardhouse.window_record(concept, aggregate, settings.window_hours, 0).feature }}",
        {%- endfor %}
        {%- endfor %}
    from {{ wardhouse.current_rows(cohort) }} as cohort
    inner join {{ wardhouse.current_rows(ref("wardhouse", "discharges")) }} as discharges
        using (site, stay_id, prediction_minute)
{%- endmacro %}
