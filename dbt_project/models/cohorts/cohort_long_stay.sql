{{ config(alias="long_stay") }}

{# A stay that is still open can already be long. A death ends it, whenever the bed was freed. #}
{% set ended = "least(los_minutes, if(died_in_unit, death_minute, null))" %}

{{ wardhouse.cohort(
    title="Long ICU stay",
    who=wardhouse.adults_in_words() ~ " for at least 24 hours",
    when="24 hours after admission to the unit",
    outcome="A stay of more than 7 days in the unit",
    predict_at="24 * 60",
    label="coalesce(" ~ ended ~ " > 7 * 24 * 60, nullif(observed_minutes > 7 * 24 * 60, false))",
    steps=wardhouse.adults_in_intensive_care(),
) }}
