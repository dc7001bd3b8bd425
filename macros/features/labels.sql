{# The readable names of features, such as "Heart rate, highest in 24 h". #}

{# A description's first clause, unless that names the concept badly or explains its codes. #}
{% macro concept_label(concept) %}
    {% set better_names = {
        "abdominal_pressure": "Intra-abdominal pressure",
        "alt": "ALT",
        "anion_gap": "Anion gap",
        "ast": "AST",
        "bicarbonate": "Bicarbonate",
        "bun": "Blood urea nitrogen",
        "cardiac_index": "Cardiac index",
        "chest_drain": "Chest drainage",
        "consciousness_unsedated": "Consciousness without sedation",
        "creatinine_if_risen": "Creatinine if risen",
        "creatinine_ratio": "Creatinine relative to its lowest of 7 days",
        "creatinine_rise": "Rise in creatinine within 48 h",
        "crystalloid": "Crystalloid",
        "culture": "Culture taken",
        "dopamine_dose": "Dopamine dose",
        "epinephrine_dose": "Epinephrine dose",
        "fio2": "FiO2",
        "gcs_eye": "Glasgow Coma Scale eye opening",
        "gcs_motor": "Glasgow Coma Scale motor response",
        "gcs_total": "Glasgow Coma Scale as charted",
        "gcs_unable": "Verbal response untestable",
        "gcs_unsedated": "Glasgow Coma Scale without sedation",
        "gcs_verbal": "Glasgow Coma Scale verbal response",
        "glucose": "Glucose",
        "inr": "INR",
        "invasive_ventilation": "Invasive ventilation",
        "noninvasive_ventilation": "Non-invasive ventilation",
        "norepinephrine_dose": "Norepinephrine dose",
        "norepinephrine_equivalent": "Vasopressors as norepinephrine",
        "on_dialysis": "On dialysis",
        "on_dopamine_or_dobutamine": "On dopamine or dobutamine",
        "on_norepinephrine_or_epinephrine": "On norepinephrine or epinephrine",
        "other_specimen": "Other microbiology specimen",
        "paco2": "PaCO2",
        "pain_score": "Pain score",
        "pao2": "PaO2",
        "pco2": "pCO2",
        "peep": "Set PEEP",
        "pf_ratio": "PaO2/FiO2 ratio",
        "pf_ratio_ventilated": "PaO2/FiO2 ratio during ventilation",
        "po2": "pO2",
        "ptt": "aPTT",
        "respiratory_rate": "Respiratory rate",
        "sao2": "SaO2",
        "spo2": "SpO2",
        "temperature": "Temperature",
        "triage_level": "Triage level",
        "urine": "Urine output",
        "urine_per_day": "Urine output per day",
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
