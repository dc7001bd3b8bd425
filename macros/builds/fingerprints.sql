{#
    meta.builds holds a fingerprint per table and site: of its inputs and SQL for a per_site
    table, of its rows for any other. meta.inputs holds what each table's inputs looked like when
    it was finished, so that meta.stale can name what an interrupted build left behind.
#}
{% macro create_build_records(format_version) %}
    create table if not exists meta.format as select {{ format_version }} as version;
    create table if not exists meta.builds (relation varchar, site varchar, fingerprint varchar);
    create table if not exists meta.inputs (relation varchar, input varchar, digest varchar);
    create table if not exists meta.queries (relation varchar, package varchar, query varchar);
    create table if not exists meta.declarations (relation varchar, meta varchar);
    {% for table in ("origins", "current_origins") %}
        create table if not exists meta.{{ table }} (
            relation varchar, kind varchar, package varchar, name varchar, value varchar
        );
    {% endfor %}
    create table if not exists meta.project (name varchar);
    create table if not exists meta.watched (site varchar, entry varchar, files varchar);
    create table if not exists meta.failed_tests (test varchar, name varchar, relation varchar);
    {{ wardhouse.create_feature_records() }}

    create or replace view meta.digests as
    select relation, md5(string_agg(concat(site, fingerprint), '' order by site)) as digest
    from meta.builds
    group by relation;

    create or replace view meta.stale as
    with recursive stale as (
        select
            inputs.relation,
            case
                when inputs.relation = 'meta.files' then 'the last build could not read the raw files'
                when inputs.input = inputs.relation then 'the build of ' || inputs.input || ' did not finish'
                else inputs.input || ' changed after ' || inputs.relation || ' was built'
            end as reason
        from meta.inputs
        left join meta.digests on inputs.input = digests.relation
        where inputs.digest is distinct from digests.digest
        union
        select relation, if(kind = 'file', '', 'the variable ') || name || ' changed after ' || relation || ' was built'
        from (
            select relation, if(kind = 'file', kind, 'variable') as kind, package, name, value
            from (from meta.origins union all from meta.current_origins)
            where relation in (select relation from meta.origins intersect select relation from meta.current_origins)
            group by all
            having count(*) = 1
        )
        union
        select relation, 'the test ' || name || ' failed on ' || relation from meta.failed_tests
        union
        select inputs.relation, stale.reason
        from stale
        inner join meta.inputs on stale.relation = inputs.input
    )
    select relation, min(reason) as reason from stale
    where not starts_with(relation, 'meta.')
    group by relation;
{% endmacro %}


{% macro record_contents(name, by_site, relation=none) %}
    delete from meta.builds where relation = {{ wardhouse.literal(name) }};
    insert into meta.builds
    select
        {{ wardhouse.literal(name) }},
        {{ "site" if by_site else "null" }},
        md5(concat(count(*), ' ', sum(hash(each_row))))
    from {{ relation or name }} as each_row
    {{ "group by site" if by_site }};
{% endmacro %}


{% macro record_unfinished(node) %}
    {% set name = wardhouse.literal(wardhouse.name_of(node)) %}
    insert into meta.inputs values ({{ name }}, {{ name }}, 'unfinished');
{% endmacro %}


{% macro record_inputs(node, compiled=none) %}
    {% set name = wardhouse.literal(wardhouse.name_of(node)) %}
    delete from meta.inputs where relation = {{ name }};
    {{ wardhouse.record_origins(node) }}
    {% if node.resource_type != "seed" %}
        insert into meta.inputs
        select {{ name }}, inputs.name, digests.digest
        from unnest({{ wardhouse.literals(wardhouse.inputs_of(node)) }}) as inputs (name)
        left join meta.digests on inputs.name = digests.relation;
        {# For `wardhouse audit`, which builds features again with the future taken away. #}
        delete from meta.queries where relation = {{ name }};
        insert into meta.queries values (
            {{ name }}, {{ wardhouse.literal(node.package_name) }}, {{ wardhouse.literal((compiled or node).compiled_code) }}
        );
        delete from meta.declarations where relation = {{ name }};
        {% set meta = node.config.meta %}
        {% if meta.get("known_at_prediction") or meta.get("uses_hindsight") %}
            insert into meta.declarations values ({{ name }}, {{ wardhouse.literal(tojson({
                "known_at_prediction": meta.get("known_at_prediction"), "uses_hindsight": meta.get("uses_hindsight"),
            })) }});
        {% endif %}
    {% endif %}
    {% if node.schema == "features" %}
        {{ wardhouse.record_features(node.alias) }}
        {{ wardhouse.record_own_names(node) }}
    {% endif %}
{% endmacro %}


{# The post-hook that gives an ordinary table the records that per_site keeps by itself. #}
{% macro record_build() %}
    {% if execute and model.config.materialized not in ("per_site", "per_site_view") %}
        {{ wardhouse.record_other_inputs() }}
        {{ wardhouse.record_node_contents(model) }}
        {{ wardhouse.record_inputs(model) }}
    {% endif %}
{% endmacro %}


{% macro record_seed() %}
    {% if execute %}
        {{ wardhouse.record_node_contents(model) }}
        {{ wardhouse.record_inputs(model) }}
    {% endif %}
{% endmacro %}


{# Users' seeds, sources and tables may have no hook of ours, so their readers fingerprint them. #}
{% macro record_other_inputs() %}
    {% for node in wardhouse.inputs_of(model).values() %}
        {% if node.package_name != "wardhouse" and node.config.get("materialized") != "per_site" %}
            {{ wardhouse.record_node_contents(node) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro record_node_contents(node) %}
    {% set name = wardhouse.name_of(node) %}
    {% set columns = run_query("describe " ~ node.relation_name).columns[0].values() %}
    {{ wardhouse.record_contents(name, by_site="site" in columns, relation=node.relation_name) }}
{% endmacro %}


{% macro name_of(node) -%}
    {{ return(node.schema ~ "." ~ (node.get("alias") or node.identifier)) }}
{%- endmacro %}


{# The stored relations that a node reads, by name. Raw tables are covered by meta.files. #}
{% macro inputs_of(node) %}
    {% set inputs = {} %}
    {% for id in node.depends_on.nodes %}
        {% set parent = graph.nodes.get(id) or graph.sources[id] %}
        {% if parent.config.get("materialized") == "ephemeral" %}
            {% do inputs.update(wardhouse.inputs_of(parent)) %}
        {% elif parent.package_name == "wardhouse" and parent.config.meta.get("role") %}
            {% do inputs.update({"meta.files": graph.sources["source.wardhouse.meta.files"]}) %}
        {% else %}
            {% do inputs.update({wardhouse.name_of(parent): parent}) %}
        {% endif %}
    {% endfor %}
    {{ return(inputs) }}
{% endmacro %}
