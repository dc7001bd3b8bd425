{# What MIMIC-III and MIMIC-IV have in common. #}

{# The stay columns that come from icustays and admissions. #}
{% macro mimic_stay_columns() -%}
    {%- set start = wardhouse.seconds("icustays.intime") -%}
    {%- set discharge = wardhouse.seconds("admissions.dischtime") -%}
    {%- set death = "coalesce(admissions.deathtime, admissions.dischtime)" -%}
    map {
        'icustays': icustays.file_row_number,
        'admissions': admissions.file_row_number,
        'patients': patients.file_row_number
    } as source_rows,
    icustays.subject_id as patient_id,
    icustays.subject_id as patient_key,
    icustays.hadm_id as admission_id,
    'icu' as setting,
    icustays.first_careunit as unit_type,
    regexp_matches(icustays.first_careunit, 'stepdown|intermediate', 'i') as is_step_down,
    patients.gender as sex,
    admissions.language,
    admissions.admission_type,
    {{ start }} as start_second,
    {{ wardhouse.minutes_between(start, wardhouse.seconds("admissions.admittime")) }}
        as hospital_admission_minute,
    {# admission_location is where the patient came to the hospital from, not to the unit. #}
    if(hospital_admission_minute < -24 * 60, 'ward', admissions.admission_location) as admitted_from,
    {{ wardhouse.minutes_between(start, wardhouse.seconds("icustays.outtime")) }} as los_minutes,
    {{ wardhouse.minutes_between(start, discharge ~ " + if(" ~ wardhouse.clock_of(discharge) ~ " = 0, 86400, 0)") }}
        as hospital_discharge_minute,
    admissions.hospital_expire_flag = 1 as died_in_hospital,
    {#
        Either time can be a day out; one within the stay means the patient never left alive.
        But midnight is a date alone, if the other has a time on that day.
    #}
    died_in_hospital and if(
        least(admissions.deathtime, admissions.dischtime)
        = date_trunc('day', greatest(admissions.deathtime, admissions.dischtime)),
        greatest(admissions.deathtime, admissions.dischtime),
        least(admissions.deathtime, admissions.dischtime)
    ) <= icustays.outtime as died_in_unit,
    case
        when died_in_unit
            then least({{ wardhouse.minutes_between(start, wardhouse.seconds(death)) }}, los_minutes)
        when died_in_hospital then {{ wardhouse.minutes_between(start, wardhouse.seconds(death)) }}
    end as death_minute,
    {{ wardhouse.minutes_between(start, wardhouse.noon_of("patients.dod::date")) }} as dated_death_minute,
    case
        when died_in_unit then 'died'
        when died_in_hospital or {{ wardhouse.minutes_between(start, discharge) }} > los_minutes + 60 then 'ward'
        else admissions.discharge_location
    end as discharged_to
{%- endmacro %}


{# anchor_age is the age in anchor_year, up to twelve years before this visit. #}
{% macro mimic_iv_age(time) -%}
    patients.anchor_age + year({{ time }}) - patients.anchor_year
{%- endmacro %}

{# Dates are shifted. The real anchor year is known to within a group of three. #}
{% macro mimic_iv_year(time) -%}
    try_cast(patients.anchor_year_group[:4] as integer) + 1 + year({{ time }}) - patients.anchor_year
{%- endmacro %}


{% macro mimic_labels(format, item_tables) -%}
    select unnest({{ wardhouse.literals(item_tables) }}) as source_table, itemid as code, label
    from {{ source(format, "d_items") }}
    union all
    select 'labevents', itemid, label
    from {{ source(format, "d_labitems") }}
{%- endmacro %}


{# 227489 is irrigant and urine together; urine is what exceeds the irrigant (227488) put in. #}
{% macro mimic_outputs(rows, stay_id, is_error="false") -%}
    with irrigant as (
        select {{ stay_id }}, charttime, sum(distinct value) as instilled
        from {{ rows }}
        where itemid = '227488' and ({{ is_error }}) is not true
        group by all
    )

    select
        'outputevents' as source_table,
        file_row_number as row_id,
        itemid as code,
        {{ stay_id }} as stay_id,
        {{ wardhouse.seconds("charttime") }} as "second",
        if(itemid = '227489', value - instilled, value) as number,
        case
            when {{ is_error }} then 'flagged_as_error'
            when itemid = '227489' and coalesce(value < instilled, true) then 'irrigation_not_netted'
        end as rejected_as
    from {{ rows }}
    left join irrigant using ({{ stay_id }}, charttime)
{%- endmacro %}


{% macro metavision_interval(table, stay_id) -%}
    '{{ table }}' as source_table,
    file_row_number as row_id,
    itemid as code,
    {{ stay_id }} as stay_id,
    {{ wardhouse.seconds("starttime") }} as "second",
    {{ wardhouse.seconds("endtime") }} as end_second,
    {# A rewritten order was entered by mistake and never given. #}
    case when statusdescription = 'Rewritten' then 'rewritten_order' end as rejected_as
{%- endmacro %}


{% macro metavision_inputs(format, table, stay_id) -%}
    select
        {{ wardhouse.metavision_interval(table, stay_id) }},
        orderid as entry_id,
        rate as number,
        {# A weight of 1 kg is a placeholder, and a per-kg rate beside it is not per kg. #}
        if(patientweight <= 1 and rateuom like '%/kg/%', 'unknown', rateuom) as unit,
        amount,
        amountuom as amount_unit,
        if(patientweight > 1, patientweight, null) as weight
    from {{ source(format, table) }}
{%- endmacro %}


{# One specimen has a row for each organism and each antibiotic that it was tested against. #}
{% macro mimic_cultures(format) -%}
    select
        'microbiologyevents' as source_table,
        file_row_number as row_id,
        spec_type_desc as code,
        subject_id as patient_key,
        coalesce({{ wardhouse.seconds("charttime") }}, {{ wardhouse.noon_of("chartdate") }}) as "second",
        coalesce({{ wardhouse.seconds("charttime") }}, {{ wardhouse.end_of_day("chartdate") }})
            as known_second,
        case
            when row_number() over (
                partition by subject_id, chartdate, charttime, spec_type_desc order by file_row_number
            ) > 1 then 'same_specimen'
        end as rejected_as
    from {{ source(format, "microbiologyevents") }}
{%- endmacro %}
