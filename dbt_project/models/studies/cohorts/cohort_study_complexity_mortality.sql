{{ config(alias="study_complexity_mortality") }}

{{ wardhouse.cohort(
    title="Death in the ICU",
    who=wardhouse.adults_in_words(keep_step_down=true) ~ " for at least 24 hours",
    when="24 hours after admission to the unit",
    outcome="Death before leaving the unit",
    predict_at="24 * 60",
    label="died_in_unit",
    steps=wardhouse.adults_in_intensive_care(keep_step_down=true),
) }}
