{% set reason = "Whether antibiotics were for sepsis shows only later."
    ~ " That decides which of these three steps leaves an hour out." %}
{{ config(alias="sepsis_6h", meta={"uses_hindsight": {
    "not known to have arrived septic": reason,
    "not on antibiotics that may yet prove to be for sepsis": reason,
    "outcome not yet present": reason,
}}) }}

{% set sepsis = "(from " ~ ref("sepsis_onsets")
    ~ " semi join " ~ ref("sepsis_label_definition") ~ " using (definition))" %}
{% set is_known = wardhouse.was_known("sepsis.known_minute") %}

{{ wardhouse.cohort(
    title="Sepsis in the ICU",
    who=wardhouse.adults_in_words() ~ ", with no known or suspected sepsis so far",
    when="Every hour, from 1 hour to 7 days after admission",
    outcome="Meeting the criteria for sepsis within the next 6 hours",
    predict_at="60",
    every_hours=1,
    until="7 * 24 * 60",
    joins=dict(sepsis=sepsis, **wardhouse.sepsis_joins(shared=true)),
    onset="sepsis.met_minute",
    onset_known="sepsis.known_minute",
    horizon_hours=6,
    steps=wardhouse.adults_in_intensive_care() + wardhouse.sepsis_steps() + [
        (
            "not known to have arrived septic",
            "(sepsis.present_on_admission and " ~ is_known ~ ") is not true",
        ),
        (
            "not on antibiotics that may yet prove to be for sepsis",
            "list_bool_or([doubt[1] < prediction_minute and prediction_minute <= doubt[2]"
            ~ " for doubt in sepsis.doubts]) is not true",
        ),
    ],
    outcome_steps=[
        ("outcome defined: not septic on arrival", "sepsis.present_on_admission is not true"),
        (
            "outcome defined: no earlier onset",
            "coalesce(sepsis.met_minute >= prediction_minute, true)",
        ),
    ],
    keep={"label_definition": "definitions.definition"},
) }}
