{{ config(alias="mortality_2012") }}

{{ wardhouse.cohort(
    title="Death in hospital",
    who="Patients in intensive care for at least 48 hours",
    when="48 hours after admission to the unit",
    outcome="Death before leaving the hospital",
    predict_at="48 * 60",
    label="died_in_hospital",
) }}
