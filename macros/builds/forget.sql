{#
    What a build does about all that sites.yml, the project or this version no longer has. It must
    work on a warehouse of any version, so these stay as they are: meta.format (version),
    meta.sites (site), and meta.queries (relation, package).
#}

{# Every table that a model made turns stale and loses its fingerprints, so it is built anew. #}
{% macro forget_other_format(version) %}
    {% if wardhouse.is_stored("meta.format") %}
        {% set stored = wardhouse.rows_of("from meta.format")[0].version %}
        {% if stored != version %}
            {% do log("The warehouse has format " ~ stored ~ ", not " ~ version ~ ": rebuilding it.", info=true) %}
            {% do wardhouse.drop_tables(
                "select relation from meta.queries where package = 'wardhouse'"
                ~ " and relation not in " ~ wardhouse.literals(wardhouse.names_in_project(["model"]))
            ) %}
            {% call statement("forget_other_format") %}
                create or replace temporary table built as select relation, package from meta.queries;
                {% for table in ("meta.format", "meta.builds", "meta.inputs", "meta.queries", "meta.origins", "meta.features", "cohorts.attrition") %}
                    drop table if exists {{ table }};
                {% endfor %}
                {{ wardhouse.create_build_records(version) }}
                insert into meta.queries by name from built;
                insert into meta.inputs select relation, relation, 'unfinished' from built;
            {% endcall %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# At once and from every model's table, since this build may not reach them all. #}
{% macro forget_sites_other_than(kept) %}
    {% set removed = wardhouse.rows_of(
        "select site from meta.sites where site not in " ~ wardhouse.literals(kept)
    ) | map(attribute="site") | list if wardhouse.is_stored("meta.sites") else [] %}
    {% if removed %}
        {% do log("Deleting the rows of the removed site " ~ removed | join(", ") ~ ".", info=true) %}
        {% set tables %}
            select schema_name, table_name, relation
            from duckdb_columns()
            semi join duckdb_tables() using (database_name, table_oid)
            inner join meta.queries on schema_name || '.' || table_name = queries.relation
            where database_name = current_database() and column_name = 'site'
        {% endset %}
        {% set holding = wardhouse.rows_of(tables) %}
        {% call statement("forget_sites") %}
            select wardhouse_forget_runs();
            {% for table in holding %}
                {% set name = wardhouse.literal(table.relation) %}
                delete from {{ wardhouse.quoted_table(table) }}
                where site::varchar in {{ wardhouse.literals(removed) }};
                {# Or it would pass for complete if the site came back. #}
                insert into meta.inputs values ({{ name }}, {{ name }}, 'unfinished');
            {% endfor %}
            delete from meta.builds where site in {{ wardhouse.literals(removed) }};
        {% endcall %}
    {% endif %}
{% endmacro %}


{# The table stays until its owner drops it: the model may be only disabled, or in another project. #}
{% macro list_tables_without_model() %}
    {% set others = wardhouse.names_in_project(["seed", "snapshot", "source"]) %}
    {% call statement("list_tables_without_model") %}
        create or replace table meta.without_model as
        select relation, package from meta.queries
        where relation not in {{ wardhouse.literals(wardhouse.names_in_project(["model"])) }};
        {{ wardhouse.forget_tables(
            "select relation from meta.without_model where relation in " ~ wardhouse.literals(others)
            ~ " or relation not in (select relation from (" ~ wardhouse.all_stored() ~ "))"
        ) }}
    {% endcall %}
    {% for table in wardhouse.rows_of("from meta.without_model where package != 'wardhouse'") %}
        {% do log(
            table.relation ~ " has no model. `dbt run-operation drop_tables_without_model` drops it.",
            info=true
        ) %}
    {% endfor %}
{% endmacro %}


{# For users to run. It drops the studies' tables too, which `wardhouse study` makes again. #}
{% macro drop_tables_without_model() %}
    {% set names = "select relation from meta.without_model" %}
    {% do wardhouse.drop_tables(names) %}
    {% call statement("forget_tables") %} {{ wardhouse.forget_tables(names) }} {% endcall %}
    {% do adapter.commit() %}
{% endmacro %}


{% macro drop_tables(names_query) %}
    {% for table in wardhouse.rows_of(wardhouse.all_stored() ~ " and relation in (" ~ names_query ~ ")") %}
        {% do log("Dropping " ~ table.relation ~ ".", info=true) %}
        {% call statement("drop_table") %}
            drop {{ table.kind }} {{ wardhouse.quoted_table(table) }};
        {% endcall %}
    {% endfor %}
{% endmacro %}


{% macro forget_tables(names_query) %}
    {# After an upgrade, drop_tables_without_model can come before the first build. #}
    {{ wardhouse.create_feature_records() }}
    delete from meta.features where 'features.' || task in ({{ names_query }});
    {% for records in ("builds", "inputs", "queries", "origins", "without_model") %}
        delete from meta.{{ records }} where relation in ({{ names_query }});
    {% endfor %}
{% endmacro %}


{% macro names_in_project(resource_types) %}
    {% set names = [] %}
    {% for node in graph.nodes.values() | list + graph.sources.values() | list %}
        {% if node.resource_type in resource_types and node.config.get("materialized") != "ephemeral" %}
            {% do names.append(wardhouse.name_of(node)) %}
        {% endif %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro all_stored() %}
    select
        table_schema || '.' || table_name as relation,
        table_schema as schema_name,
        table_name,
        if(table_type = 'VIEW', 'view', 'table') as kind
    from information_schema.tables
    where table_catalog = current_database()
{% endmacro %}


{% macro is_stored(name) %}
    {{ return(wardhouse.rows_of(wardhouse.all_stored() ~ " and relation = " ~ wardhouse.literal(name)) != []) }}
{% endmacro %}


{% macro quoted_table(table) -%}
    {{ adapter.quote(table.schema_name) }}.{{ adapter.quote(table.table_name) }}
{%- endmacro %}
