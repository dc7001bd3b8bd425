{# The readable names of features, such as "Heart rate, highest in 24 h". #}

{# A description's first clause, unless that names the concept badly or explains its codes. #}
{% macro concept_label(concept) %}
    {% set better_names = {
        "abdominal_pressure": "Intra-abdominal pressure",
        "cardiac_index": "Cardiac index",
        "chest_drain": "Chest drainage",
        "crystalloid": "Crystalloid",
        "culture": "Culture taken",
        "gcs_eye": "Glasgow Coma Scale eye opening",
        "gcs_motor": "Glasgow Coma Scale motor response",
        "gcs_total": "Glasgow Coma Scale as charted",
        "gcs_unable": "Verbal response untestable",
        "gcs_unsedated": "Glasgow Coma Scale without sedation",
        "gcs_verbal": "Glasgow Coma Scale verbal response",
        "glucose": "Glucose",
        "invasive_ventilation": "Invasive ventilation",
        "noninvasive_ventilation": "Non-invasive ventilation",
        "on_dialysis": "On dialysis",
        "on_dopamine_or_dobutamine": "On dopamine or dobutamine",
        "on_norepinephrine_or_epinephrine": "On norepinephrine or epinephrine",
        "other_specimen": "Other microbiology specimen",
        "pain_score": "Pain score",
        "respiratory_rate": "Respiratory rate",
        "triage_level": "Triage level",
        "urine": "Urine",
        "urine_rate_6h": "Urine rate over 6 h",
        "urine_rate_12h": "Urine rate over 12 h",
        "urine_rate_24h": "Urine rate over 24 h",
    } %}
    {% set clause = (concept.get("description") or "").split(", ")[0].split("; ")[0].split(": ")[0] %}
    {% set is_no_name = not clause or clause.startswith(("0 ", "1 ")) %}
    {{ return(better_names.get(concept.concept) or (wardhouse.in_words(concept.concept) if is_no_name else clause)) }}
{% endmacro %}


{% macro aggregate_label(aggregate) %}
    {{ return({
        "min": "lowest",
        "max": "highest",
        "sum": "total",
        "spread": "range",
        "slope": "trend",
        "count": "hours with a value",
        "since": "time since the last value",
        "hours": "hours running",
    }.get(aggregate, aggregate)) }}
{% endmacro %}


{% macro static_label_and_unit(name) %}
    {{ return({
        "age": ("Age", "years"),
        "earlier_visits": ("Earlier emergency visits", none),
        "earlier_admission_rate": ("Share of earlier visits that led to admission", none),
        "hours_before_unit": ("Time in hospital before the unit", "h"),
        "hours_in_unit": ("Time in the unit", "h"),
    }.get(name) or (wardhouse.in_words(name), none)) }}
{% endmacro %}


{% macro score_label(name) %}
    {{ return({"kdigo": "KDIGO stage", "qsofa": "qSOFA"}.get(name) or name | upper | replace("_", " ")) }}
{% endmacro %}


{# unit_type gives "Unit type". #}
{% macro in_words(name) %}
    {{ return(name[:1] | upper ~ name[1:] | replace("_", " ")) }}
{% endmacro %}
