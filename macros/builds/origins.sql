{#
    What a table was made from, besides other tables: its files, its macros' files and its
    variables. meta.origins has them as they were when it was built, and meta.current_origins as the
    last build found them, whether or not it reached that table.
#}
{% macro find_origins(is_study) %}
    {% set scanned = fromjson(run_query(
        "select wardhouse_find_origins(" ~ wardhouse.literal(tojson(wardhouse.project_nodes())) ~ ")"
    )[0][0]) %}
    {% for origin in wardhouse.rows_of(wardhouse.lapsed_variables(scanned.origins)) if not is_study %}
        {% do log(
            "The variable " ~ origin.name ~ " was " ~ origin.value ~ " at the last build, through --vars, and is not now."
            ~ " To keep it, put it under `vars` in dbt_project.yml.",
            info=true
        ) %}
    {% endfor %}
    {% call statement("find_origins") %}
        {# A study's variables say nothing about the tables that it leaves alone. #}
        create or replace temporary table origins_now as
        select * from ({{ wardhouse.origin_rows(scanned.origins) }})
        {% if is_study %}
            where relation in {{ wardhouse.literals(wardhouse.project_nodes() | selectattr("is_selected") | map(attribute="relation") | list) }};
            delete from meta.current_origins where relation in (select relation from origins_now);
        {% else %}
            ;
            delete from meta.current_origins;
            delete from meta.project;
            insert into meta.project values ({{ wardhouse.literal(scanned.project) }});
            delete from meta.failed_tests where test not in {{ wardhouse.literals(graph.nodes.keys() | list) }};
        {% endif %}
        insert into meta.current_origins from origins_now;
    {% endcall %}
    {% do adapter.commit() %}
    {% if scanned.error %}
        {% do exceptions.raise_fail_fast_error(scanned.error) %}
    {% endif %}
{% endmacro %}


{% macro origin_rows(origins) %}
    select fields[1] as relation, fields[2] as kind, fields[3] as package, fields[4] as name, fields[5] as value
    from unnest(from_json({{ wardhouse.literal(tojson(origins)) }}, '[["varchar"]]')) as origins (fields)
{% endmacro %}


{% macro lapsed_variables(origins) %}
    select distinct name, value from meta.current_origins as earlier
    anti join ({{ wardhouse.origin_rows(origins | rejectattr(1, "eq", "file") | list) }}) as now
        on earlier.name = now.name and (now.kind = 'command' or earlier.value = now.value)
    where earlier.kind = 'command' and earlier.name != 'studies'
{% endmacro %}


{% macro project_nodes() %}
    {% set nodes = [] %}
    {% for node in graph.nodes.values()
        if node.resource_type in ("model", "seed", "snapshot") and node.config.materialized != "ephemeral" %}
        {% do nodes.append({
            "relation": wardhouse.name_of(node),
            "name": node.name,
            "package": node.package_name,
            "files": wardhouse.files_of(node),
            "locations": wardhouse.locations_of(node),
            "inputs": wardhouse.inputs_of(node) | list if node.resource_type != "seed" else [],
            "is_selected": node.unique_id in selected_resources,
        }) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}


{% macro files_of(node) %}
    {% set files = [(node.package_name, node.original_file_path | replace("\\", "/"))] %}
    {% if node.package_name != "wardhouse" and node.patch_path %}
        {% do files.append((node.package_name, node.patch_path.partition("://")[2] | replace("\\", "/"))) %}
    {% endif %}
    {% for id in node.depends_on.get("nodes", []) if id in graph.nodes and graph.nodes[id].config.materialized == "ephemeral" %}
        {% do files.extend(wardhouse.files_of(graph.nodes[id])) %}
    {% endfor %}
    {{ return(files) }}
{% endmacro %}


{% macro locations_of(node) %}
    {% set locations = [] %}
    {% for id in node.depends_on.get("nodes", []) if id in graph.sources and graph.sources[id].package_name != "wardhouse" %}
        {% set table = graph.sources[id] %}
        {% set location = table.meta.get("external_location") or table.config.get("meta", {}).get("external_location")
            or table.config.get("external_location") or table.source_meta.get("external_location") or "" %}
        {% do locations.append(location | replace("{name}", table.name) | replace("{identifier}", table.identifier)) %}
    {% endfor %}
    {{ return(locations) }}
{% endmacro %}


{% macro record_origins(node) %}
    {% set name = wardhouse.literal(wardhouse.name_of(node)) %}
    delete from meta.origins where relation = {{ name }};
    insert into meta.origins select * from meta.current_origins where relation = {{ name }};
{% endmacro %}
