{{ config(alias="study_multi_mortality") }}

{{ wardhouse.cohort(
    title="Death in the ICU",
    who=wardhouse.adults_in_words(keep_step_down=true) ~ " for at least 30 hours",
    when="24 hours after admission to the unit",
    outcome="Death before leaving the unit",
    predict_at="24 * 60",
    label="died_in_unit",
    joins={"record": ref("study_multi_records")},
    steps=wardhouse.multi_institution_steps() + [
        (
            "alive and in the unit at 30 h (looks ahead)",
            "least(los_minutes, death_minute) >= 30 * 60",
        ),
    ],
) }}
