{#
    Concepts with their kind, scale, unit and description: those of a concept set's name, a concept's name or a list
    of either; all of core.concepts for `none`. Empty while dbt only parses.
#}
{% macro concepts_in(wanted=none) %}
    {% do ref("wardhouse", "core_concepts") %}
    {% if wanted is not none %}
        {% do ref("wardhouse", "concept_sets") %}
        {% do ref("wardhouse", "derived_concepts") %}
    {% endif %}
    {% if not execute %}
        {{ return([]) }}
    {% endif %}
    {% set stored = wardhouse.rows_of("select rowid, * from core.concepts") %}
    {% if wanted is none %}
        {{ return(stored) }}
    {% endif %}

    {% set known = {} %}
    {% for row in wardhouse.rows_of("select *, 'measurement' as kind from seeds.derived_concepts") + stored %}
        {% do known.update({row.concept: row}) %}
    {% endfor %}
    {% set members = wardhouse.rows_of("select rowid, * from seeds.concept_sets") %}
    {% set chosen = {} %}
    {% for name in wardhouse.as_list(wanted) %}
        {% for concept in members | selectattr("concept_set", "eq", name) | map(attribute="concept") | list or [name] %}
            {% if concept not in known %}
                {% do exceptions.raise_compiler_error(
                    "Unknown concept '" ~ concept ~ "'. See core.concepts and seeds.derived_concepts, or use a set: "
                    ~ members | map(attribute="concept_set") | unique | join(", ") ~ "."
                ) %}
            {% endif %}
            {% do chosen.update({concept: known[concept]}) %}
        {% endfor %}
    {% endfor %}
    {{ return(chosen.values() | list) }}
{% endmacro %}


{% macro names_of(concepts) -%}
    {{ wardhouse.literals(concepts | map(attribute="concept") | list) }}
{%- endmacro %}
