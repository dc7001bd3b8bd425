{{ config(alias="nhamcs_admission") }}

{# Triage is minute 0, and the survey has no later times. #}
{{ wardhouse.cohort(
    title="Hospital admission from the emergency department",
    who="Patients in the emergency department",
    when="At triage",
    outcome="Admission to hospital",
    predict_at="1",
    label="outcomes['admitted']::double",
    steps=[("emergency visit", "setting = 'ed'")],
) }}
