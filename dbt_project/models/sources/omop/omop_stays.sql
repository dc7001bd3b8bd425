{% set still_in = "^still (a |an )?(in.?)?(patient|admitted|in hospital)" %}
{% set still_patient_concept = 32220 %}

with names as (
    select
        care_site_id,
        min(care_site_name) as care_site_name
    from {{ source("omop", "care_site") }}
    group by care_site_id
),

care_sites as (
    select
        *,
        {{ wardhouse.category_of("admitted_from", "names.care_site_name") }} as kind_of_place
    from names
),

death_rows as (
    select
        {{ wardhouse.omop_time("death", "death") }},
        person_id,
        file_row_number as row_id
    from {{ source("omop", "death") }}
),

dated_deaths as ({{ wardhouse.with_day("death_rows", "death", "death", date="death_date") }}),

deaths as (
    select * from dated_deaths
    window by_time as (partition by person_id order by {{ wardhouse.latest_of("death") }}, row_id)
    qualify row_number() over by_time = 1
),

visit_rows as (
    select
        {{ wardhouse.omop_time("admitted", "visits.visit_start") }},
        {{ wardhouse.omop_time("discharged", "visits.visit_end") }},
        visits.*,
        icus.meaning as kind_of_icu,
        icus.concept_id is not null as is_icu
    from {{ source("omop", "visit_occurrence") }} as visits
    left join {{ wardhouse.omop_concepts("icu") }} as icus
        on visits.visit_concept_id = icus.concept_id
),

detail_rows as (
    select
        {{ wardhouse.omop_time("start", "details.visit_detail_start") }},
        {{ wardhouse.omop_time("end", "details.visit_detail_end") }},
        details.visit_detail_id as stay_id,
        details.visit_occurrence_id as admission_id,
        details.file_row_number as row_id,
        details.visit_detail_type_concept_id as type_concept_id,
        care_sites.care_site_name,
        care_sites.kind_of_place,
        icus.meaning as kind_of_icu,
        case
            when icus.concept_id is not null or care_sites.kind_of_place = 'icu' then 'icu'
            when care_sites.kind_of_place = 'theatre' then 'theatre'
            else 'ward'
        end as place
    from {{ source("omop", "visit_detail") }} as details
    left join care_sites on details.care_site_id = care_sites.care_site_id
    left join {{ wardhouse.omop_concepts("icu") }} as icus
        on details.visit_detail_concept_id = icus.concept_id
),

-- As in AmsterdamUMCdb, a visit can itself be the stay. The hospital admission is then unknown.
location_rows as (
    select
        *,
        false as is_whole_visit
    from detail_rows
    union all by name
    select
        visits.admitted_second as start_second,
        visits.admitted_date as start_date,
        visits.discharged_second as end_second,
        visits.discharged_date as end_date,
        visits.visit_occurrence_id as stay_id,
        visits.visit_occurrence_id as admission_id,
        care_sites.care_site_name,
        care_sites.kind_of_place,
        visits.kind_of_icu,
        'icu' as place,
        true as is_whole_visit
    from visit_rows as visits
    left join care_sites on visits.care_site_id = care_sites.care_site_id
    anti join detail_rows
        on visits.visit_occurrence_id = detail_rows.admission_id and detail_rows.place = 'icu'
    where visits.is_icu
),

entered as ({{ wardhouse.with_day("location_rows", "start", "move", "place", "start_date") }}),

moves as ({{ wardhouse.with_day("entered", "end", "move", "place", "end_date") }}),

unit_stays as ({{ wardhouse.icu_stays_in("moves") }}),

-- A clinic's visits have no time of day, which says nothing about the admissions.
admissions as (
    select
        *,
        {{ wardhouse.category_of("discharged_to", "visit_rows.discharged_to_source_value") }}
            as written_destination
    from visit_rows
    where visit_occurrence_id in (select unit_stays.admission_id from unit_stays)
),

admitted as ({{ wardhouse.with_day("admissions", "admitted", "move", date="admitted_date") }}),

visits as ({{ wardhouse.with_day("admitted", "discharged", "discharge", date="discharged_date") }}),

stays as (
    select
        unit_stays.*,
        visits.person_id,
        visits.admitted_second,
        visits.admitted_day,
        visits.discharged_second,
        visits.discharged_day,
        deaths.death_second,
        deaths.death_day,
        deaths.person_id is not null as has_died,
        -- An empty death table says nothing about who lived.
        (select count(*) from deaths as any_death) > 0 as lists_deaths,
        sexes.meaning as sex,
        map {
            'visit_detail': unit_stays.row_id,
            'visit_occurrence': visits.file_row_number,
            'person': person.file_row_number,
            'death': deaths.row_id
        } as source_rows,
        coalesce(ethnicities.meaning, races.meaning) as ethnicity,
        make_timestamp(
            coalesce(visits.admitted_second, visits.admitted_day, start_second, start_day) * 1000000
        ) as admitted_at,
        -- Completed years. Without a birthday it can be one too many. 1900 is a placeholder.
        year(admitted_at) - if(person.year_of_birth > 1900, person.year_of_birth, null) - coalesce(
            month(admitted_at) * 100 + day(admitted_at)
            < person.month_of_birth * 100 + coalesce(person.day_of_birth, 1),
            false
        )::integer as age,
        coalesce(
            {{ still_patient_concept }} in (
                visits.visit_type_concept_id, visits.discharged_to_concept_id
            )
            or regexp_matches(visits.discharged_to_source_value, '{{ still_in }}', 'i')
            or unit_stays.admission_id in (
                select moves.admission_id from moves
                where moves.type_concept_id = {{ still_patient_concept }}
            ),
            false
        ) as is_still_in,
        coalesce(destinations.meaning, nullif(visits.written_destination, 'other')) as destination,
        coalesce('died' in (destination, visits.written_destination), false) as ends_in_death
    from unit_stays
    left join visits on unit_stays.admission_id = visits.visit_occurrence_id
    left join {{ source("omop", "person") }} as person on visits.person_id = person.person_id
    left join deaths on visits.person_id = deaths.person_id
    left join {{ wardhouse.omop_concepts("destination") }} as destinations
        on visits.discharged_to_concept_id = destinations.concept_id
    left join {{ wardhouse.omop_concepts("sex") }} as sexes
        on person.gender_concept_id = sexes.concept_id
    left join {{ wardhouse.omop_concepts("race") }} as races
        on person.race_concept_id = races.concept_id
    left join {{ wardhouse.omop_concepts("race") }} as ethnicities
        on person.ethnicity_concept_id = ethnicities.concept_id
),

courses as ({{ wardhouse.with_course("stays") }}),

described as (
    select
        {{ wardhouse.course_columns() }},
        source_rows,
        stay_id,
        person_id as patient_id,
        person_id as patient_key,
        admission_id,
        is_whole_visit,
        has_died and dated_death_minute is null as has_undated_death,
        'icu' as setting,
        age,
        sex,
        ethnicity,
        year({{ wardhouse.real_start("courses") }}) as admission_year,
        month({{ wardhouse.real_start("courses") }}) as admission_month,
        coalesce(nullif(kind_of_icu, 'icu'), care_site_name) as unit_type,
        kind_of_place = 'step_down' as is_step_down
    from courses
)

select
    * replace (
        if(is_whole_visit, null, admission_id) as admission_id,
        if(is_whole_visit, null, hospital_admission_minute) as hospital_admission_minute,
        if(is_whole_visit, null, hospital_discharge_minute) as hospital_discharge_minute,
        if(is_whole_visit and not died_in_hospital, null, died_in_hospital) as died_in_hospital
    )
from described
