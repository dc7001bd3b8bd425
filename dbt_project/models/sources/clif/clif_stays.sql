with locations as (
    select
        hospitalization_id as admission_id,
        file_row_number as row_id,
        hospital_id,
        location_type,
        case
            when lower(location_category) = 'icu' then 'icu'
            when lower(location_category) in ('procedural', 'radiology', 'dialysis') then 'theatre'
            else 'ward'
        end as place,
        {{ wardhouse.real_seconds("in_dttm") }} as start_second,
        {{ wardhouse.real_seconds("out_dttm") }} as end_second
    from {{ source("clif", "adt") }}
    where location_category is not null
),

entered as ({{ wardhouse.with_day("locations", "start", "move", "place") }}),

moves as ({{ wardhouse.with_day("entered", "end", "move", "place") }}),

unit_stays as ({{ wardhouse.icu_stays_in("moves") }}),

hospitalizations as (
    select
        *,
        {{ wardhouse.real_seconds("admission_dttm") }} as admitted_second,
        {{ wardhouse.real_seconds("discharge_dttm") }} as discharged_second
    from {{ source("clif", "hospitalization") }}
),

admitted as ({{ wardhouse.with_day("hospitalizations", "admitted", "move") }}),

admissions as ({{ wardhouse.with_day("admitted", "discharged", "discharge") }}),

persons as (
    select
        *,
        {{ wardhouse.real_seconds("death_dttm") }} as death_second
    from {{ source("clif", "patient") }}
),

patients as ({{ wardhouse.with_day("persons", "death", "death") }}),

stays as (
    select
        unit_stays.*,
        admissions.patient_id,
        admissions.age_at_admission as age,
        patients.sex_category as sex,
        map {
            'adt': unit_stays.row_id,
            'hospitalization': admissions.file_row_number,
            'patient': patients.file_row_number
        } as source_rows,
        {{ wardhouse.clif_key("unit_stays.admission_id") }} as patient_key,
        case
            when patients.ethnicity_category ilike 'hispanic' then 'hispanic'
            when patients.race_category ilike 'middle_eastern%' then 'other'
            else patients.race_category
        end as ethnicity,
        if(patients.language_category ilike 'unknown%', null, patients.language_category)
            as language,
        -- A transfer or a direct admission can be planned or not.
        case lower(admissions.admission_type_category)
            when 'ed' then 'emergency'
            when 'elective' then 'elective'
        end as admission_type,
        admissions.admitted_second,
        admissions.admitted_day,
        admissions.discharged_second,
        admissions.discharged_day,
        patients.death_second,
        patients.death_day,
        false as is_whole_visit,
        -- Without a destination or a death, the outcome is unknown.
        false as lists_deaths,
        false as has_died,
        {{ wardhouse.clif_word("admissions.discharge_category") }} as discharge_word,
        coalesce(discharge_word = 'still_admitted', false) as is_still_in,
        coalesce(discharge_word = 'expired', false) as ends_in_death,
        case discharge_word
            when 'missing' then null
            when 'still_admitted' then null
            when 'ltach' then 'care_facility'
            when 'acute_irf' then 'care_facility'
            when 'ach' then 'other_hospital'
            else admissions.discharge_category
        end as destination
    from unit_stays
    left join admissions on unit_stays.admission_id = admissions.hospitalization_id
    left join patients on admissions.patient_id = patients.patient_id
),

courses as ({{ wardhouse.with_course("stays") }})

select
    {{ wardhouse.course_columns() }},
    source_rows,
    patient_id,
    patient_key,
    admission_id,
    hospital_id,
    'icu' as setting,
    age,
    sex,
    ethnicity,
    language,
    admission_type,
    year({{ wardhouse.real_start("courses") }}) as admission_year,
    month({{ wardhouse.real_start("courses") }}) as admission_month,
    if(location_type ilike 'general_icu', 'medical and surgical', location_type) as unit_type,
    -- CLIF has no id for a stay. These count the ICU stays of a hospitalisation.
    patient_key * 1000 + dense_rank() over in_order as stay_id,
    admission_id || '-' || dense_rank() over in_order as source_stay_id
from courses
window in_order as (partition by admission_id order by start_second)
