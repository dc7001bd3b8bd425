select
    {{ wardhouse.mimic_stay_columns() }},
    icustays.stay_id,
    admissions.race as ethnicity,
    -- dod is censored a year after the patient's last discharge.
    365 as follow_up_days,
    {{ wardhouse.mimic_iv_age("admissions.admittime") }} as age,
    {{ wardhouse.mimic_iv_year("icustays.intime") }} as admission_year
from {{ source("mimic_iv", "icustays") }} as icustays
left join {{ source("mimic_iv", "admissions") }} as admissions
    on icustays.hadm_id = admissions.hadm_id
left join {{ source("mimic_iv", "patients") }} as patients
    on icustays.subject_id = patients.subject_id
