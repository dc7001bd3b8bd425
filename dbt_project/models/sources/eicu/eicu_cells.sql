with sizes as (
    select
        file_row_number,
        patientunitstayid,
        observationoffset,
        height as admissionheight,
        weight as admissionweight
    from {{ ref("eicu_sizes") }}
),

-- A monitor with no cardiac output probe sends zeros.
aperiodic as not materialized (
    select
        * replace (
            nullif(cardiacoutput, 0) as cardiacoutput,
            nullif(cardiacinput, 0) as cardiacinput
        )
    from {{ source("eicu", "vitalaperiodic") }}
),

{% for table, rows in [
    ("patient", "sizes"),
    ("vitalperiodic", source("eicu", "vitalperiodic")),
    ("vitalaperiodic", "aperiodic"),
] %}
    {{ table }}_cells as (
        select
            '{{ table }}' as source_table,
            file_row_number as row_id,
            code,
            patientunitstayid as stay_id,
            number,
            observationoffset * 60 as second
        from (
            unpivot {{ rows }}
            on columns(* exclude (file_row_number, patientunitstayid, observationoffset))
            into name code value number
        )
    ),
{% endfor %}

{% for table, offset, code, text in [
    (
        "nursecharting", "nursingchartoffset",
        "nursingchartcelltypevallabel || '|' || nursingchartcelltypevalname", "nursingchartvalue",
    ),
    ("respiratorycharting", "respchartoffset", "respchartvaluelabel", "respchartvalue"),
    ("treatment", "treatmentoffset", "treatmentstring", "null"),
] %}
    {{ table }}_cells as (
        select
            '{{ table }}' as source_table,
            file_row_number as row_id,
            {{ code }} as code,
            patientunitstayid as stay_id,
            {{ text }} as text,
            {{ offset }} * 60 as second
        from {{ source("eicu", table) }}
    ),
{% endfor %}

lab_results as (
    select
        -- Some hospitals already write a deficit with a minus sign.
        * replace (if(labname = 'Base Deficit', -abs(labresult), labresult) as labresult),
        abs(abs(labresult / try_cast(labresulttext as double)) - 1) > 0.03 and labresult != 0
            as is_converted,
        is_converted and labname in ('CRP', 'CRP-hs', 'FiO2') as is_misconverted
    from {{ source("eicu", "lab") }}
),

-- Every version of a revised result is kept, with the time at which the next replaced it.
labs as (
    select
        'lab' as source_table,
        file_row_number as row_id,
        labname as code,
        patientunitstayid as stay_id,
        labresulttext as text,
        labresultoffset * 60 as second,
        labresultrevisedoffset * 60 as known_second,
        labmeasurenamesystem as fallback_unit,
        -- The text is as the hospital sent it. eICU converted only some results to its own unit,
        -- and CRP and FiO2 wrongly.
        case
            when is_misconverted then try_cast(labresulttext as double)
            else labresult
        end as number,
        if(is_converted and not is_misconverted, labmeasurenamesystem, labmeasurenameinterface)
            as unit,
        min(labresultrevisedoffset) over (
            partition by patientunitstayid, labname, labresultoffset
            order by labresultrevisedoffset
            range between 1 following and unbounded following
        ) * 60 as revised_second
    from lab_results
),

-- The cell's own volume: the totals beside it repeat on every row of an entry.
fluids as (
    select
        'intakeoutput' as source_table,
        file_row_number as row_id,
        cellpath as code,
        patientunitstayid as stay_id,
        cellvaluenumeric as number,
        cellvaluenumeric as amount,
        intakeoutputoffset * 60 as second
    from {{ source("eicu", "intakeoutput") }}
),

orders as (
    select
        'medication' as source_table,
        file_row_number as row_id,
        patientunitstayid as stay_id,
        -- Many orders have no name, only the drug's HICL number.
        concat(drugname, '|', drughiclseqno) as code,
        drugstartoffset * 60 as second,
        drugorderoffset * 60 as known_second,
        nullif(drugstopoffset, 0) * 60 as end_second,
        case
            when drugordercancelled = 'Yes' then 'cancelled_order'
            when {{ wardhouse.is_local_route("routeadmin") }} then 'not_systemic'
        end as rejected_as
    from {{ source("eicu", "medication") }}
),

history as (
    select
        'pasthistory' as source_table,
        file_row_number as row_id,
        pasthistorypath as code,
        patientunitstayid as stay_id,
        pasthistoryoffset * 60 as second,
        pasthistoryenteredoffset * 60 as known_second
    from {{ source("eicu", "pasthistory") }}
),

conditions as (
    select
        'apachepredvar' as source_table,
        file_row_number as row_id,
        code,
        patientunitstayid as stay_id,
        answer::varchar as text,
        0 as second
    from (
        unpivot {{ source("eicu", "apachepredvar") }}
        on columns(* exclude (file_row_number, patientunitstayid))
        into name code value answer
    )
),

predicted_risks as (
    unpivot {{ source("eicu", "apachepatientresult") }}
    on predictedicumortality, predictedhospitalmortality
    into name predicted value risk
),

unit_discharges as (
    select distinct
        patientunitstayid,
        unitdischargeoffset
    from {{ source("eicu", "patient") }}
),

-- They rest on the worst values of the first day, so they date from its last minute.
predictions as (
    select
        'apachepatientresult' as source_table,
        results.file_row_number as row_id,
        results.predicted || '|' || results.apacheversion as code,
        results.patientunitstayid as stay_id,
        nullif(results.risk, -1) as number,
        least(patients.unitdischargeoffset, 24 * 60 - 1) * 60 as second
    from predicted_risks as results
    left join unit_discharges as patients on results.patientunitstayid = patients.patientunitstayid
),

cultures as (
    select
        'microlab' as source_table,
        file_row_number as row_id,
        culturesite as code,
        patientunitstayid as stay_id,
        culturetakenoffset * 60 as second,
        case
            when row_number() over (
                    partition by patientunitstayid, culturetakenoffset, culturesite
                    order by file_row_number
                ) > 1 then 'same_specimen'
        end as rejected_as
    from {{ source("eicu", "microlab") }}
)

{% for cells in [
    "patient_cells", "vitalperiodic_cells", "vitalaperiodic_cells", "nursecharting_cells",
    "respiratorycharting_cells", "treatment_cells",
    "labs", "fluids", "orders", "cultures", "history", "conditions", "predictions",
] %}
    select * from {{ cells }}
    union all by name
{% endfor %}
select * from {{ ref("eicu_infusions") }}
union all by name
select * from {{ ref("eicu_plans") }}
