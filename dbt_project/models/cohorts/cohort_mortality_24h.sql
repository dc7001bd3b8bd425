{{ config(alias="mortality_24h") }}

{{ wardhouse.first_day_cohort(
    title="Death in the ICU",
    outcome="Death before leaving the unit",
    label="died_in_unit",
) }}
