with admissions as (
    select
        *,
        -- Other than a death, a value of list item 10472.
        try_cast(destination as integer) as destination_id
    from {{ source("aumc", "admissions") }}
)

-- Nothing says whether two stays of a patient were in one hospital admission, or how that ended.
select
    admissionid as stay_id,
    patientid as patient_id,
    'icu' as setting,
    'medical-surgical' as unit_type,
    map { 'admissions': file_row_number } as source_rows,
    -- Only where the stay began is known at admission: MC&IC says that the patient got worse.
    starts_with(location, 'MC') as is_step_down,
    if(agegroup = '18-39', 30, {{ wardhouse.aumc_band_middle("agegroup") }}) as age,
    case gender when 'Man' then 'male' when 'Vrouw' then 'female' end as sex,
    case urgency when 1 then 'emergency' when 0 then 'elective' end as admission_type,
    map {
        'age_band': agegroup,
        'weight_band': weightgroup,
        'height_band': heightgroup,
        'admission_years': admissionyeargroup,
        'admission_count': admissioncount::varchar,
        'specialty': specialty
    } as attributes,
    {{ wardhouse.aumc_seconds("admittedat") }} as start_second,
    {{ wardhouse.stay_minute(wardhouse.aumc_seconds("dischargedat")) }} as los_minutes,
    case
        when destination = 'Overleden' or destination_id in (6, 7) then 'died'
        when destination_id in (2, 4) then 'other hospital'
        when destination_id = 5 then 'home'
        when destination_id in (8, 9, 10) then 'icu'
        when destination_id between 14 and 17 then 'step-down'
        when destination_id >= 18 then 'ward'
        when destination is not null then 'other'
    end as discharged_to,
    discharged_to = 'died' as died_in_unit,
    if(died_in_unit, los_minutes, null) as death_minute,
    -- The clock has no time of day, so a date alone cannot be told from a time.
    {{ wardhouse.stay_minute(wardhouse.aumc_seconds("dateofdeath")) }} as dated_death_minute,
    map { 'location': location } as outcomes
from admissions
