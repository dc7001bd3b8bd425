{{ config(alias="study_complexity_long_stay") }}

{{ wardhouse.cohort(
    title="Long ICU stay",
    who=wardhouse.adults_in_words(keep_step_down=true) ~ " for at least 24 hours",
    when="24 hours after admission to the unit",
    outcome="A stay of more than 7 days in the unit",
    predict_at="24 * 60",
    label="los_minutes > 7 * 24 * 60",
    steps=wardhouse.adults_in_intensive_care(keep_step_down=true),
) }}
