{{ config(alias="sepsis_2019", meta={"known_at_prediction": {
    "predict_at": "first_label_minute is the record's first hour, though it is kept with the outcomes.",
}}) }}

{# The challenge's label: 1 from six hours before onset, and in every hour after that. #}
{{ wardhouse.cohort(
    title="Sepsis in the ICU",
    who="Patients in intensive care",
    when="Every hour of a patient's record",
    outcome="Sepsis that begins within the next 6 hours, or has already begun",
    predict_at="outcomes['first_label_minute']::double",
    every_hours=1,
    label="coalesce(prediction_minute >= outcomes['sepsis_label_minute']::double, false)",
    keep={"onset_minute": "outcomes['sepsis_label_minute']::double::integer + 6 * 60"},
) }}
