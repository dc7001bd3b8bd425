{{ config(alias="hospital_mortality_24h") }}

{{ wardhouse.cohort(
    predict_at="24 * 60",
    label="died_in_hospital",
    steps=wardhouse.adults_in_intensive_care(),
) }}
