{# DuckDB expects few mapped cells, and would build its hash tables of them instead of the stays. #}
{{ config(
    meta={"in_batches": "of_cells", "checked_by": "lost_rows"},
    pre_hook="{{ wardhouse.fix_join_sides() }}",
    post_hook=[
        "{{ wardhouse.free_join_sides() }}",
        "{{ wardhouse.reject_repeated_rows() }}",
        "{{ wardhouse.reject_implausible_sizes() }}",
    ],
) }}
{% set code_columns = "source_table, code, unit, second_unit, fallback_unit, amount_unit" %}

with rules as (
    select
        codes.* exclude (site, label, row_count, outcome),
        concepts.kind = 'treatment' as is_treatment,
        concepts.scale = 'rate' as is_rate,
        is_treatment and concepts.scale in ('rate', 'amount') as has_dose,
        codes.add_first = 0 and codes.multiply_by = codes.divide_by and codes.kg_power = 0
        and codes.factor = 1 as is_unchanged,
        -- Moving the decimal point is exact, and a dose is set, not measured.
        not is_treatment and (
            codes.add_first != 0 or round(log10(codes.multiply_by / codes.divide_by), 9) % 1 != 0
        ) as is_rescaled,
        -- Where the other rows have an end, support without one has not been stopped.
        codes.has_ends and codes.concept in (
            'invasive_ventilation', 'noninvasive_ventilation', 'dialysis', 'ecmo'
        ) as runs_until_stopped,
        codes.concept = 'code_status' as follows_to_ward,
        concepts.min_value,
        concepts.max_value,
        files.role = 'orders' as is_order,
        files.role = 'wide' or codes.concepts > 1 as shares_row
    from {{ wardhouse.current_rows(ref("staged_codes"), has_stays=false) }} as codes
    inner join {{ ref("core_concepts") }} as concepts on codes.concept = concepts.concept
    inner join {{ source("meta", "files") }} as files
        on codes.site = files.site and codes.source_table = files.source_table
),

texts as (
    select
        rules.code_id,
        value_sets.text,
        value_sets.value
    from rules
    inner join {{ ref("value_sets") }} as value_sets on rules.value_set = value_sets.value_set
),

any_text as (
    select * from texts
    where text = '*'
),

-- Ranges that only one unit can explain: 98.6 is Fahrenheit, whatever its label says.
repairs as (
    select
        rules.code_id,
        conversions.* exclude (concept, spelling, usual_spelling, kg_power)
    from rules
    inner join {{ ref("conversions") }} as conversions on rules.concept = conversions.concept
    where conversions.only_from is not null
        and rules.multiply_by is not null
        and (conversions.add_first, conversions.multiply_by, conversions.divide_by)
        != (rules.add_first, rules.multiply_by, rules.divide_by)
),

stays as (
    select
        stay_id,
        patient_key,
        start_second,
        coalesce(los_minutes, observed_minutes, hospital_discharge_minute, 0) as last_minute,
        start_second - {{ wardhouse.lookback_minutes() }} * 60 as opens_second,
        windows.follows_to_ward,
        -- A decision not to resuscitate is an outcome after the unit too.
        greatest(
            last_minute,
            latest_end_minute,
            if(windows.follows_to_ward, hospital_discharge_minute, null)
        ) as closes_minute,
        start_second + (closes_minute + 1) * 60::bigint as closes_second
    -- In every batch all of them, since the cells that name only a patient are all in the first.
    from {{ wardhouse.current_rows(ref("staged_stays"), has_stays=false) }}
    cross join (values (false), (true)) as windows (follows_to_ward)
    where outcome = 'kept'
),

-- A cell names its stay, or only its patient: then it belongs to every stay that it is near.
owners as (
    select
        *,
        false as by_patient,
        stay_id as owner_key
    from stays
    union all
    select
        *,
        true as by_patient,
        patient_key as owner_key
    from stays
),

known_owners as (
    select distinct
        owner_key,
        by_patient
    from owners
),

mapped as (
    select
        cells.* exclude ({{ code_columns }}, stay_id),
        rules.* exclude ({{ code_columns }}, concept),
        coalesce(cells.patient_key, cells.stay_id) as owner_key,
        greatest(cells.second, cells.end_second) as last_second,
        if(rules.value_set is null, null, lower(trim(cells.text))) as listed_text,
        case
            when rules.takes_amount then cells.amount
            when cells.number is not null then cells.number
            when rules.value_set is null then {{ wardhouse.number_in("cells.text") }}
        end * rules.factor as raw_value
    from {{ wardhouse.source_rows("cells") }} as cells
    inner join rules
        on cells.source_table = rules.source_table
            and cells.code = rules.code
            and cells.unit is not distinct from rules.unit
            and cells.second_unit is not distinct from rules.second_unit
            and cells.fallback_unit is not distinct from rules.fallback_unit
            and cells.amount_unit is not distinct from rules.amount_unit
    where {{ wardhouse.is_in_cell_batch("cells.stay_id") }}
),

converted as (
    select
        mapped.*,
        owners.stay_id,
        owners.start_second,
        owners.last_minute,
        known_owners.owner_key is not null as has_owner,
        mapped.has_dose and (mapped.is_order or mapped.value_set is not null) as is_exposure_only,
        repairs.code_id is not null as is_repaired,
        coalesce(mapped.kg_power != 0 and mapped.weight is null, false) as needs_weight,
        case
            when is_exposure_only then null
            when mapped.value_set is not null then coalesce(texts.value, any_text.value)
            when is_repaired then {{ wardhouse.convert("raw_value", "repairs") }}
            when mapped.is_unchanged then raw_value
            else
                {{ wardhouse.with_weight(
                    wardhouse.convert("raw_value", "mapped"),
                    "coalesce(mapped.weight, 1)",
                    "mapped.kg_power",
                ) }}
        end as exact_value,
        case
            when is_repaired and repairs.add_first != 0
                then {{ wardhouse.half_step("raw_value", "repairs") }}
            when mapped.is_rescaled and not is_repaired
                then {{ wardhouse.half_step("raw_value", "mapped") }}
        end as half_step
    from mapped
    left join owners
        on mapped.owner_key = owners.owner_key
            and mapped.by_patient = owners.by_patient
            and mapped.follows_to_ward = owners.follows_to_ward
            and mapped.last_second >= owners.opens_second
            and mapped.second < owners.closes_second
    left join known_owners
        on mapped.owner_key = known_owners.owner_key and mapped.by_patient = known_owners.by_patient
    left join texts on mapped.code_id = texts.code_id and mapped.listed_text = texts.text
    left join any_text on mapped.code_id = any_text.code_id
    left join repairs
        on mapped.code_id = repairs.code_id
            and mapped.raw_value >= repairs.only_from
            and mapped.raw_value <= repairs.only_to
            -- 10 milliunits/min is a dose as it stands.
            and not (
                mapped.is_treatment
                and {{ wardhouse.convert("mapped.raw_value", "mapped") }} <= mapped.max_value
            )
),

rounded as (
    select
        *,
        {{ wardhouse.shortest_within("exact_value", "half_step") }} as value
    from converted
),

judged as (
    select
        *,
        case
            when is_exposure_only then 'no_value'
            when value between min_value and max_value then null
            -- A dose that still lacks its weight is bounded in core.treatments.
            when value is not null then if(needs_weight, null, 'out_of_bounds')
            when value_set is not null then if(text is null, 'no_value', 'unknown_text')
            when raw_value is null then 'no_value'
            else 'unknown_unit'
        end as value_problem
    from rounded
),

-- Materialised so that the sort can spill, which DuckDB's cannot once a branch of a union ends.
events as materialized (
    select
        code_id,
        stay_id,
        -- Kept only where a raw row can give several events, so that the ledger counts it once.
        if(shares_row or by_patient, row_id, null) as shared_row_id,
        {{ wardhouse.stay_minute("second") }} as minute,
        {{ wardhouse.stay_minute(
            "greatest(second, coalesce(known_second, second + assumed_delay_minutes * 60))"
        ) }} as known_minute,
        case
            when runs_until_stopped and end_second is null and minute > -24 * 60
                then greatest(last_minute, minute)
            when is_treatment
                then greatest(
                        least({{ wardhouse.stay_minute("last_second") }}, last_minute), minute
                    )
        end as end_minute,
        {{ wardhouse.stay_minute("revised_second") }} as revised_minute,
        if(has_dose and value_problem is not null or not isfinite(value), null, value) as value,
        case
            when value_set is null and (number is null or prefix(text, '<') or prefix(text, '>'))
                then {{ wardhouse.comparator_in("text") }}
        end::enum('<', '>') as comparator,
        if(kg_power != 0, weight, null) as dosing_weight,
        is_repaired,
        -- What else tells two rows of one minute and value apart.
        (hash(second % 60, entry_id, listed_text, if(has_dose, raw_value, null)) >> 32)::uinteger
            as entry_key,
        -- A drug that ran is kept even if its dose cannot be used.
        has_dose and value_problem is not null as lacks_dose,
        case
            when not has_owner then 'unknown_stay'
            when second is null then 'no_time'
            when stay_id is null then 'outside_stay'
            when rejected_as is not null then rejected_as
            when only_if is not null and coalesce(specimen != only_if, true) then 'other_specimen'
            -- An order that was stopped before it was due was still written.
            when end_second < second and not is_order then 'ends_before_start'
            when is_treatment and (value = 0 or has_dose and raw_value = 0) then 'not_given'
            when is_exposure_only then 'kept'
            when not has_dose then coalesce(value_problem, 'kept')
            when raw_value is null then if(is_rate and amount is not null, 'not_a_rate', 'no_value')
            else 'kept'
        end::{{ wardhouse.event_outcomes() }} as outcome
    from judged
    -- Most of a hospital's laboratory rows are near no stay. quality.codes counts them as the rest.
    where not (by_patient and stay_id is null and second is not null and owner_key is not null)
),

-- Measurements come apart from the rest, and by stay, so that DuckDB finds one stay or one
-- batch of stays without reading the others. Each series is in time, as the sweep wants it.
sorted as (
    select * from events
    order by outcome = 'kept' and end_minute is null, stay_id, code_id, minute
)

-- The names are added after the sort, which would hold twice as much with them. They are stored,
-- not looked up by core.measurements, since a build that stops can leave the codes renumbered.
-- depends_on: {{ source("meta", "sites") }}
select
    getvariable('site')::varchar as site,
    sorted.*,
    codes.concept,
    codes.code as source_code,
    codes.source_table
from sorted
left join {{ wardhouse.current_rows(ref("staged_codes"), has_stays=false) }} as codes
    on sorted.code_id = codes.code_id
