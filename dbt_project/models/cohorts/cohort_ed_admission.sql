{{ config(alias="ed_admission") }}

{{ wardhouse.cohort(
    title="Hospital admission from the emergency department",
    who="Patients in the emergency department for at least 1 hour",
    when="1 hour after arrival",
    outcome="Admission to hospital rather than discharge home",
    predict_at="60",
    label="case when discharged_to in ('ward', 'step_down', 'icu') then true"
    ~ " when discharged_to = 'home' then false end",
    steps=[("emergency visit", "setting = 'ed'")],
) }}
