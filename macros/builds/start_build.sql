{# Lands the raw files and describes the sites in the schema meta, before any model runs. #}
{% macro start_build() %}
    {# A study adds to the warehouse as it is. Landing changed files would leave the rest stale. #}
    {% set is_study = flags.WHICH == "run" and var("studies", false) %}
    {% if execute and flags.WHICH in ("build", "run", "retry") and not is_study %}
        {% set reads_again = flags.FULL_REFRESH and wardhouse.selects_raw_files() %}
        {% set manifest = run_query("select wardhouse_land_sites(" ~ (true if reads_again else false) ~ ")")[0][0] %}
        {% set landed = fromjson(manifest) %}
        {% if "error" in landed %}
            {% if wardhouse.is_stored("meta.format") and "disk is full" not in landed.error
                and run_query("select version = wardhouse_format_version() from meta.format")[0][0]
                and not wardhouse.is_put_away(landed.entry) %}
                {% call statement("record_failure") %}
                    {{ wardhouse.record_unfinished({"schema": "meta", "alias": "files"}) }}
                {% endcall %}
                {% do adapter.commit() %}
            {% endif %}
            {% do exceptions.raise_fail_fast_error(landed.error) %}
        {% endif %}

        {# One transaction, and only now that every raw file has been read. #}
        {% do wardhouse.forget_other_format(landed.format_version) %}
        {% call statement("create_records") %}
            create schema if not exists meta;
            create schema if not exists cohorts;
            {{ wardhouse.create_build_records(landed.format_version) }}
        {% endcall %}
        {% do wardhouse.forget_sites_other_than(landed.sites | map(attribute="site") | list) %}
        {% call statement("describe_sites") %}
            set variable manifest = {{ wardhouse.literal(manifest) }};
            create or replace table meta.sites as
            select unnest(from_json(getvariable('manifest') -> 'sites', '[{
                "site": "varchar", "format": "varchar", "release": "varchar",
                "wider_tables": "varchar[]",
                "database": "varchar", "population": "varchar", "disjoint_from": "varchar[]",
                "is_synthetic": "boolean", "result_times": "varchar", "lab_delay_minutes": "integer",
                "sepsis_definition": "varchar", "follow_up_days": "integer", "follow_up_until": "date"
            }]'), max_depth := 2);
            create or replace table meta.files as
            select unnest(from_json(getvariable('manifest') -> 'files', '[{
                "site": "varchar", "source_table": "varchar", "role": "varchar",
                "is_skipped": "boolean", "landed_file": "varchar",
                "landed_rows": "bigint", "unreadable_rows": "bigint"
            }]'), max_depth := 2);
            create or replace table meta.own_codes as
            select unnest(from_json(getvariable('manifest') -> 'own_codes', '[{
                "site": "varchar", "source_table": "varchar", "code": "varchar", "label": "varchar",
                "concept": "varchar", "unit": "varchar", "force_unit": "boolean",
                "value_set": "varchar", "only_if": "varchar", "multiply": "double", "position": "bigint"
            }]'), max_depth := 2);
            create or replace table meta.own_concepts as
            select unnest(from_json(getvariable('manifest') -> 'own_concepts', '[{
                "concept": "varchar", "kind": "varchar", "scale": "varchar", "category": "varchar",
                "description": "varchar", "unit": "varchar",
                "min_value": "double", "max_value": "double"
            }]'), max_depth := 2);
            delete from meta.inputs where relation = 'meta.files';
            delete from meta.watched;
            insert into meta.watched
            select fields[1], fields[2], fields[3]
            from unnest(from_json(getvariable('manifest') -> 'watched', '[["varchar"]]')) as sites (fields);
            {% if reads_again %}
                {# A file can have changed and kept its size and time, which no fingerprint would show. #}
                create or replace temporary table from_raw_files as
                with recursive readers as (
                    select relation from meta.inputs where input = 'meta.files'
                    union
                    select inputs.relation from readers inner join meta.inputs on readers.relation = inputs.input
                )
                from readers;
                update meta.builds set fingerprint = '' where relation in (from from_raw_files);
                insert into meta.inputs select relation, relation, 'unfinished' from from_raw_files;
            {% endif %}
            {{ wardhouse.create_attrition() }}
            {{ wardhouse.record_contents("meta.sites", by_site=true) }}
            {{ wardhouse.record_contents("meta.files", by_site=true) }}
            {{ wardhouse.record_contents("meta.own_codes", by_site=true) }}
            {{ wardhouse.record_contents("meta.own_concepts", by_site=false) }}
        {% endcall %}
        {% do wardhouse.list_tables_without_model() %}
        {% do wardhouse.record_features_of_tables_by_hand() %}
        {% do wardhouse.record_own_sources() %}
        {% do wardhouse.find_origins(is_study) %}
    {% elif execute and flags.WHICH in wardhouse.writing_commands() %}
        {% call statement("create_records") %}
            create schema if not exists meta;
            {{ wardhouse.create_build_records(run_query("select wardhouse_format_version()")[0][0]) }}
        {% endcall %}
        {% do wardhouse.find_origins(is_study) %}
    {% endif %}
{% endmacro %}


{# A site's folder is gone, and sites.yml says of it what it said: the tables are as good as they were. #}
{% macro is_put_away(entry) %}
    {{ return(entry and (
        not wardhouse.is_stored("meta.watched")
        or wardhouse.rows_of("from meta.watched where entry = " ~ wardhouse.literal(entry))
    )) }}
{% endmacro %}


{% macro selects_raw_files() %}
    {% for id in selected_resources if id in graph.nodes and graph.nodes[id].config.materialized == "per_site" %}
        {% if graph.nodes[id].schema == "staging" %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{# A table that the user keeps by hand can have changed since its readers were built. #}
{% macro record_own_sources() %}
    {% for table in graph.sources.values()
        if table.package_name != "wardhouse" and wardhouse.is_stored(wardhouse.name_of(table)) %}
        {% call statement("record_source") %} {{ wardhouse.record_node_contents(table) }} {% endcall %}
    {% endfor %}
{% endmacro %}
