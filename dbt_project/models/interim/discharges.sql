{% set keys = [] %}
{% for task in ("48h", "72h", "any", "iread", "late") %}
    {% set cohort = ref("cohort_readmission_" ~ task) %}
    {% do keys.append("select site, stay_id, prediction_minute from " ~ cohort) %}
{% endfor %}
{% set moments = "(" ~ keys | join(" union ") ~ ")" %}

{{ wardhouse.discharge_features(moments, concepts=["routine", "iread"]) }}
