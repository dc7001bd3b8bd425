{#
    What a format's models hand over. A model leaves out the columns it has nothing for.
    Times are seconds on any one clock, the same for a stay and its cells.

    latest_end_minute   where the end is only a date: rows count until then
    dated_death_minute  a death at any time, from the patient's record. A date alone is its noon
    has_undated_death   that record tells of a death, and not of when
    follow_up_days      as the database's publishers state it; see core.stays
    second_unit         the row's own unit again, for when the first is empty or unknown
    fallback_unit       a unit less reliable than the mapping's
    entry_id            the order or pump, which tells two equal doses from one row repeated
#}
{% macro source_contract() %}
    {{ return({
        "stays": {
            "source_rows": "map(varchar, bigint)",
            "stay_id": "bigint",
            "source_stay_id": "varchar",
            "patient_id": "varchar",
            "patient_key": "bigint",
            "admission_id": "varchar",
            "hospital_id": "varchar",
            "region": "varchar",
            "record_system": "varchar",
            "setting": "varchar",
            "unit_type": "varchar",
            "is_step_down": "boolean",
            "age": "double",
            "sex": "varchar",
            "ethnicity": "varchar",
            "language": "varchar",
            "admission_type": "varchar",
            "admission_year": "integer",
            "admission_month": "integer",
            "admitted_from": "varchar",
            "arrival_mode": "varchar",
            "attributes": "map(varchar, varchar)",
            "start_second": "bigint",
            "hospital_admission_minute": "integer",
            "los_minutes": "integer",
            "observed_minutes": "integer",
            "latest_end_minute": "integer",
            "hospital_discharge_minute": "integer",
            "death_minute": "integer",
            "dated_death_minute": "integer",
            "has_undated_death": "boolean",
            "follow_up_days": "integer",
            "died_in_unit": "boolean",
            "died_in_hospital": "boolean",
            "discharged_to": "varchar",
            "outcomes": "map(varchar, varchar)",
        },
        "cells": {
            "source_table": "varchar",
            "row_id": "bigint",
            "code": "varchar",
            "stay_id": "bigint",
            "patient_key": "bigint",
            "second": "bigint",
            "known_second": "bigint",
            "end_second": "bigint",
            "revised_second": "bigint",
            "number": "double",
            "text": "varchar",
            "unit": "varchar",
            "second_unit": "varchar",
            "fallback_unit": "varchar",
            "amount": "double",
            "amount_unit": "varchar",
            "weight": "double",
            "specimen": "varchar",
            "entry_id": "varchar",
            "rejected_as": "varchar",
        },
        "labels": {"source_table": "varchar", "code": "varchar", "label": "varchar"},
        "diagnoses": {
            "source_table": "varchar",
            "row_id": "bigint",
            "stay_id": "bigint",
            "admission_id": "varchar",
            "icd_version": "integer",
            "code": "varchar",
        },
    }) }}
{% endmacro %}


{# Each format, and the parts of the contract that it has a model `<format>_<part>` for. #}
{% macro source_formats() %}
    {{ return({
        "local": ["stays", "cells"],
        "mimic_iv": ["stays", "cells", "labels", "diagnoses"],
        "mimic_iii": ["stays", "cells", "labels", "diagnoses"],
        "eicu": ["stays", "cells", "diagnoses"],
        "mimic_iv_ed": ["stays", "cells"],
        "clif": ["stays", "cells"],
        "omop": ["stays", "cells"],
        "hirid": ["stays", "cells"],
        "aumc": ["stays", "cells"],
    }) }}
{% endmacro %}


{# One part of the contract, from the format of the site being built. DuckDB binds only that one. #}
{% macro source_rows(part) -%}
    {%- set columns = wardhouse.source_contract()[part] -%}
    {%- set empty -%}
        select {% for name, type in columns.items() %}null::{{ type }} as "{{ name }}", {% endfor %}
        where false
    {%- endset -%}
    (
        with
        {%- for format, parts in wardhouse.source_formats().items() %}
            {{ format }} as not materialized (
                {{ "select * from " ~ ref(format ~ "_" ~ part) if part in parts else "select * from (" ~ empty ~ ")" }}
            ),
        {%- endfor %}
            no_format as not materialized ({{ empty }})
        select {% for name, type in columns.items() %}"{{ name }}"::{{ type }} as "{{ name }}", {% endfor %}
        from (
            {{ empty }}
            union all by name
            select * from query_table(coalesce(getvariable('format'), 'no_format'))
        )
    )
{%- endmacro %}
