select
    {{ wardhouse.mimic_stay_columns() }},
    icustays.icustay_id as stay_id,
    icustays.dbsource as record_system,
    admissions.ethnicity,
    -- The register of deaths was read once, soon after MetaVision's last stays.
    if(icustays.dbsource = 'carevue', 4 * 365, 90) as follow_up_days,
    -- About 300 for anyone over 89, whose birth date was moved; top-coded with all other sites.
    date_sub('year', patients.dob, admissions.admittime) as age
from {{ source("mimic_iii", "icustays") }} as icustays
left join {{ source("mimic_iii", "admissions") }} as admissions
    on icustays.hadm_id = admissions.hadm_id
left join {{ source("mimic_iii", "patients") }} as patients
    on icustays.subject_id = patients.subject_id
