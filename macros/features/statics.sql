{# What may be a feature of a stay itself: what is known at admission, and the time since. #}
{% macro static_features() %}
    {{ return({
        "age": "stays.age::float",
        "sex": "stays.sex",
        "ethnicity": "stays.ethnicity",
        "language": "stays.language",
        "unit_type": "stays.unit_type",
        "admission_type": "stays.admission_type",
        "admitted_from": "stays.admitted_from",
        "arrival_mode": "stays.arrival_mode",
        "admission_year": "stays.admission_year::float",
        "stay_number": "stays.stay_number::float",
        "earlier_visits": "stays.earlier_visits::float",
        "earlier_admission_rate": "(stays.earlier_admissions / nullif(stays.earlier_visits, 0))::float",
        "hours_before_unit": "(-stays.hospital_admission_minute / 60)::float",
        "hours_in_unit": "(prediction_minute / 60)::float",
    }) }}
{% endmacro %}


{# A site's own attribute is a number if every value is one, and a category otherwise. #}
{% macro attributes_in(wanted) %}
    {% if not (wanted and execute) %}
        {{ return([]) }}
    {% endif %}
    {% set attributes = wardhouse.rows_of(
        "select entry.key as name, bool_and(try_cast(entry.value as double) is not null"
        ~ " or entry.value is null) as is_number"
        ~ " from (select unnest(map_entries(attributes)) as entry from core.stays) group by all"
    ) %}
    {% set names = attributes | map(attribute="name") | list %}
    {% set wanted = names if wanted == "all" else wardhouse.as_list(wanted) %}
    {% do wardhouse.refuse_unless(wanted, names, "an attribute at any site") %}
    {{ return(attributes | selectattr("name", "in", wanted) | list) }}
{% endmacro %}


{% macro attribute_feature(attribute) -%}
    stays.attributes[{{ wardhouse.literal(attribute.name) }}]{{ "::float" if attribute.is_number }}
{%- endmacro %}
