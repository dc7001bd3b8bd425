{{ config(alias="aki_6h") }}

{% set injuries %}
    (
        select
            site,
            stay_id,
            definition,
            {% for minute, parts in {
                "onset_minute": "creatinine_onset_minute, dialysis_onset_minute",
                "known_minute": "creatinine_known_minute, dialysis_known_minute",
                "assessed_minute": "creatinine_assessed_minute",
            }.items() %}
                least({{ parts }}, if(definition = 'with_urine', urine_{{ minute }}, null))
                    as {{ minute }},
            {% endfor %}
        from {{ ref("aki_known") }}
        left join {{ ref("aki") }} using (site, stay_id)
        cross join {{ ref("aki_definition") }}
    )
{% endset %}

{{ wardhouse.cohort(
    title="Acute kidney injury in the ICU",
    who=wardhouse.adults_in_words() ~ ", with no known kidney injury or failure",
    when="Every hour, from 1 hour to 7 days after admission",
    outcome="Onset of acute kidney injury within the next 6 hours",
    predict_at="60",
    every_hours=1,
    until="7 * 24 * 60",
    joins={"injury": injuries, "failure": ref("renal_failure")},
    onset="injury.onset_minute",
    onset_known="injury.known_minute",
    horizon_hours=6,
    steps=wardhouse.adults_in_intensive_care() + [
        ("kidney function has been measured", wardhouse.was_known("injury.assessed_minute")),
        (
            "no kidney failure or dialysis is known",
            "not " ~ wardhouse.was_known("failure.failure_known_minute"),
        ),
    ],
    outcome_steps=[
        ("outcome defined: no end-stage renal disease", "failure.is_end_stage is not true"),
    ],
    keep={"label_definition": "injury.definition"},
) }}
