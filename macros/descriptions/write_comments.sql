{#
    Comments on the tables that a build made, from their YAML or else from generated_descriptions().
    dbt's persist_docs knows no generated column, and writes every comment again in every build.
#}
{% macro write_comments(results) %}
    {% set built = [] %}
    {% for result in results if result.status == "success" and result.node.resource_type == "model" %}
        {% do built.append(graph.nodes[result.node.unique_id]) %}
    {% endfor %}
    {# After an error, such as a full disk, a second one from here would hide the cause. #}
    {% if built and not results | selectattr("status", "eq", "error") | list %}
        {% set nodes = built + [
            graph.sources["source.wardhouse.cohorts.attrition"], graph.sources["source.wardhouse.meta.features"],
        ] %}
        {% set comments = run_query(wardhouse.outdated_comments(nodes))[0][0] %}
        {% if comments %}
            {% call statement("write_comments") %} {{ comments }} {% endcall %}
            {% do adapter.commit() %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# One text of `comment on` statements. An empty column_name stands for the table itself. #}
{% macro outdated_comments(nodes) %}
    {% set written = {} %}
    {% for node in nodes %}
        {% set descriptions = {"": node.description} %}
        {% for name, column in node.columns.items() %}
            {% do descriptions.update({name: column.description}) %}
        {% endfor %}
        {% do written.update({wardhouse.name_of(node): descriptions}) %}
    {% endfor %}

    with written as (
        select relation, unnest(map_keys(by_column)) as column_name, unnest(map_values(by_column)) as description
        from (
            select unnest(map_keys(by_relation)) as relation, unnest(map_values(by_relation)) as by_column
            from (select {{ wardhouse.literal(tojson(written)) }}::json::map(varchar, map(varchar, varchar)) as by_relation)
        )
    ),

    present as (
        select *, schema_name || '.' || table_name as relation
        from (
            select database_name, schema_name, table_name, column_name, 'column' as kind, comment
            from duckdb_columns()
            union all
            select database_name, schema_name, table_name, '', 'table', comment from duckdb_tables()
            union all
            select database_name, schema_name, view_name, '', 'view', comment from duckdb_views()
        )
        where database_name = current_database() and relation in {{ wardhouse.literals(written) }}
    ),

    wanted as (
        select present.*, coalesce(nullif(written.description, ''), generated.description) as description
        from present
        left join written using (relation, column_name)
        left join ({{ wardhouse.generated_descriptions("present") }}) as generated using (relation, column_name)
    )

    select string_agg(format(
        'comment on {} "{}"."{}"{} is ''{}'';',
        kind,
        replace(schema_name, '"', '""'),
        replace(table_name, '"', '""'),
        if(column_name = '', '', '."' || replace(column_name, '"', '""') || '"'),
        replace(description, '''', '''''')
    ), '')
    from wanted
    where description is not null and description is distinct from comment
{% endmacro %}
