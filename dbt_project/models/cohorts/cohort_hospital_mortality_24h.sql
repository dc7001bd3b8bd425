{{ config(alias="hospital_mortality_24h") }}

{{ wardhouse.cohort(
    title="Death in hospital",
    who=wardhouse.adults_in_words() ~ " for at least 24 hours",
    when="24 hours after admission to the unit",
    outcome="Death before leaving the hospital",
    predict_at="24 * 60",
    label="died_in_hospital",
    steps=wardhouse.adults_in_intensive_care(),
) }}
