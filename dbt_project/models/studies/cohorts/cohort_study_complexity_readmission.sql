{{ config(alias="study_complexity_readmission") }}

{# The paper leaves out only deaths, so every unit counts. A direct move is no return. #}
{% set next_stays %}
    (
        select
            site,
            stay_id,
            minutes_after_first_stay is not null as is_ordered,
            if(
                lead(episode_id) over in_order = episode_id,
                null,
                lead(minutes_after_first_stay) over in_order - minutes_after_first_stay
            ) as return_minute
        from {{ ref("stays") }}
        where setting = 'icu' and admission_id is not null
        window in_order as (partition by site, admission_id order by stay_number)
    )
{% endset %}

{% set return_delay = "(return_minute - prediction_minute)" %}

{{ wardhouse.cohort(
    title="ICU readmission within 72 hours",
    who="Adults who leave intensive care or a step-down unit alive",
    when="At discharge from the unit",
    outcome="A return to such a unit within 72 hours, in the same hospital admission",
    predict_at="los_minutes",
    label="coalesce(" ~ return_delay ~ " <= 72 * 60, false)",
    joins={"next_stays": next_stays},
    steps=wardhouse.adults_in_intensive_care(keep_step_down=true) + [
        ("the site links the stays of a hospital admission", "next_stays.is_ordered"),
        ("survived the unit", "not died_in_unit"),
    ],
    keep={
        "time_to_event_minutes": "if(label = 1, " ~ return_delay ~ ", least(72 * 60, greatest(0, "
        ~ wardhouse.alive_until() ~ " - prediction_minute)))::integer",
        "is_censored": "label = 0",
    },
) }}
