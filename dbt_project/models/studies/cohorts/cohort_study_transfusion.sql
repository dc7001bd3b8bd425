{{ config(alias="study_transfusion") }}

{# No sampling_weight is kept: the paper's metrics are those of the sample, with its 20% cases. #}
{{ wardhouse.cohort(
    title="Red-cell transfusion in the ICU",
    who=wardhouse.adults_in_words(keep_step_down=true) ~ ", sampled by their outcome",
    when="2 hours before a patient's first transfusion, or at a matched time if there was none",
    outcome="A first red-cell transfusion 2 to 3 hours later",
    predict_at="plan.matched_minute",
    joins={"plan": ref("study_transfusion_plan")},
    onset="plan.first_transfusion_minute",
    gap_hours=2,
    horizon_hours=1,
    steps=wardhouse.adults_in_intensive_care(keep_step_down=true) + [
        ("the hospital reports transfusions", "plan.is_reported"),
        (
            "over 18, under 220 cm and 150 kg, and sampled by outcome (looks ahead)",
            "plan.sampling_weight is not null",
        ),
    ],
) }}
