{{ config(alias="later_sepsis_2019", meta={"uses_hindsight": {
    "no sepsis label in the first 24 h (looks 6 h ahead)":
        "The challenge's label turns 1 six hours before onset, and the outcome is that it turns.",
}}) }}

{# One prediction a stay: if the challenge's label is still 0 at 24 hours, does it ever turn 1? #}
{{ wardhouse.cohort(
    title="Later sepsis in the ICU",
    who="Patients in intensive care, with no onset of sepsis in their first 30 hours",
    when="24 hours after admission to the unit",
    outcome="Onset of sepsis more than 6 hours later",
    predict_at="24 * 60",
    label="outcomes['sepsis_label_minute'] is not null",
    steps=[(
        "no sepsis label in the first 24 h (looks 6 h ahead)",
        "coalesce(outcomes['sepsis_label_minute']::double > prediction_minute, true)",
    )],
) }}
