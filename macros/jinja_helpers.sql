{# Any text as a SQL string, so that a quote in a site's name stays text. #}
{% macro literal(text) -%}
    '{{ text | string | replace("'", "''") }}'
{%- endmacro %}

{% macro literals(texts) -%}
    [{% for text in texts %}{{ wardhouse.literal(text) }}{{ ", " if not loop.last }}{% endfor %}]::varchar[]
{%- endmacro %}


{#
    A value as a SQL comment, to be found in meta.queries once the table is built. A macro can
    return only SQL, and may be called anywhere in a model, or more than once.
#}
{% macro json_comment(name, value) -%}
    {#- Written as its JSON escape, a star cannot end the comment. -#}
    /* {{ name }}: {{ value | tojson | replace("*", "\\u002a") }} */
{%- endmacro %}


{# A query's rows as dicts, sorted by their first column. Through JSON, because dbt would turn the text 007 into a number. #}
{% macro rows_of(query) %}
    {% set rows = run_query("select to_json(coalesce(list(each_row order by each_row), []))"
        ~ " from (" ~ query ~ ") as each_row") %}
    {{ return(fromjson(rows[0][0])) }}
{% endmacro %}


{% macro as_list(one_or_many) %}
    {{ return([one_or_many] if one_or_many is string or one_or_many is number else one_or_many | list) }}
{% endmacro %}


{% macro refuse_unless(names, allowed, kind) %}
    {% for name in names if name not in allowed %}
        {% do exceptions.raise_compiler_error(
            "'" ~ name ~ "' is not " ~ kind ~ ". Choices: " ~ allowed | join(", ") ~ "."
        ) %}
    {% endfor %}
{% endmacro %}


{% macro refuse_unless_texts(by_name, place) %}
    {% if by_name is not mapping %}
        {% do exceptions.raise_compiler_error(place ~ " must be {name: text}, not " ~ by_name ~ ".") %}
    {% endif %}
    {% for name, text in by_name.items() if text is not none and text is not string %}
        {% do exceptions.raise_compiler_error("In " ~ place ~ ", " ~ name ~ " must be a text, not " ~ text ~ ".") %}
    {% endfor %}
{% endmacro %}
