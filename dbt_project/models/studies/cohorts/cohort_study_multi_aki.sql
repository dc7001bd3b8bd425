{{ config(alias="study_multi_aki") }}

{# The paper's injury is by creatinine or urine. Dialysis does not count. #}
{% set onsets %}
    (
        select
            site,
            stay_id,
            highest_stage,
            least(creatinine_onset_minute, urine_onset_minute) as onset_minute
        from {{ ref("aki") }}
    )
{% endset %}

{{ wardhouse.multi_institution_onsets(
    onsets,
    condition="Acute kidney injury",
    steps=[
        ("creatinine or urine is recorded (looks ahead)", "onsets.highest_stage is not null"),
        (
            "baseline creatinine up to 4 mg/dL (looks ahead)",
            "coalesce(record.baseline_creatinine <= 4, true)",
        ),
    ],
) }}
