{#
    What each column of feature_view() is, as a row of meta.features. The view writes its columns
    from these records, so the two cannot disagree.
#}

{# For example: {"feature": "lactate_max_6h", "concept": "lactate", "aggregate": "max", "window_hours": 6, ...}. #}
{% macro window_record(concept, aggregate, hours, lag, bounds=none) %}
    {% set lower_bound, upper_bound = bounds | map("float") | list if bounds else (none, none) %}
    {% set window = hours ~ " h" ~ (" ending " ~ lag ~ " h earlier" if lag else "") %}
    {% set summary = "any" if (concept.scale, aggregate) == ("flag", "max") else wardhouse.aggregate_label(aggregate) %}
    {{ return({
        "feature": concept.concept ~ "_" ~ aggregate ~ "_" ~ hours ~ "h" ~ ("_lag" ~ lag if lag else ""),
        "kind": concept.kind,
        "concept": concept.concept,
        "scale": concept.scale,
        "aggregate": aggregate,
        "window_hours": hours,
        "lag_hours": lag,
        "lower_bound": lower_bound,
        "upper_bound": upper_bound,
        "unit": wardhouse.aggregate_unit(aggregate, concept.get("unit")),
        "label": wardhouse.concept_label(concept) ~ ", " ~ summary ~ " in " ~ window,
    }) }}
{% endmacro %}


{% macro static_record(name) %}
    {% set label, unit = wardhouse.static_label_and_unit(name) %}
    {{ return({"feature": name, "kind": "static", "concept": name, "unit": unit, "label": label}) }}
{% endmacro %}


{# The prefix stays in the concept too: an attribute called weight is not the measured weight. #}
{% macro attribute_record(name) %}
    {% set feature = "site_" ~ name %}
    {{ return({
        "feature": feature,
        "kind": "attribute",
        "concept": feature,
        "attribute": name,
        "label": wardhouse.in_words(name) ~ ", the site's own",
    }) }}
{% endmacro %}


{% macro score_record(name) %}
    {{ return({"feature": name, "kind": "score", "concept": name, "label": wardhouse.score_label(name)}) }}
{% endmacro %}


{% macro aggregate_unit(aggregate, concept_unit) %}
    {% if aggregate in ("count", "since", "hours") %}
        {{ return("h") }}
    {% elif aggregate == "given" or not concept_unit or concept_unit in ("flag", "grade") %}
        {{ return(none) }}
    {% endif %}
    {{ return(concept_unit ~ " per h" if aggregate == "slope" else concept_unit) }}
{% endmacro %}
