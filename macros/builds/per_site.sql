{#
    Builds a table one site at a time, each in its own transaction, and only for the sites whose
    fingerprint (this SQL, and the site's part of every input) has changed. The model reads its
    inputs through current_rows(). With `meta: {in_batches: true}` a site is worked through in
    ranges of stays, which bounds the memory that medians and windows take.

    `meta: {checked_by: name}` names a macro, whose query gives each `objection` to a site's new
    rows. Such a site keeps its old rows, and the model fails once the other sites are done.
#}
{% materialization per_site, adapter="duckdb" %}
    {% set target = this.incorporate(type="table") %}
    {% set name = wardhouse.literal(wardhouse.name_of(model)) %}

    {% call statement("main") %}
        {{ wardhouse.record_other_inputs() }}
        create or replace temporary table new_shape as select * from ({{ sql }}
        ) limit 0;
    {% endcall %}
    {% set existing = load_cached_relation(this) %}
    {% set is_new = existing is none or not existing.is_table or should_full_refresh()
        or wardhouse.shape_of(existing) != wardhouse.shape_of("new_shape") %}

    {% call statement("clear") %}
        {% if is_new %}
            {% if existing %} drop {{ existing.type }} {{ existing }}; {% endif %}
            create table {{ target }} as select * from new_shape;
            delete from meta.builds where relation = {{ name }};
        {% endif %}
        delete from {{ target }} where site not in (select site from meta.sites);
        delete from meta.builds
        where relation = {{ name }} and site not in (select site from meta.sites);
    {% endcall %}

    {% set changed = wardhouse.rows_of(wardhouse.changed_sites(name)) %}
    {% set is_checked = "checked_by" in model.config.meta %}
    {# A table with new columns replaces the old one whole or not at all. #}
    {% set is_one_transaction = is_new and (existing is not none or not is_checked) %}
    {% if is_checked and changed and not is_one_transaction %}
        {# Or the table itself would be taken back with the first site's rows. #}
        {% call statement("begin_sites") %} {{ wardhouse.record_unfinished(model) }} {% endcall %}
        {% do adapter.commit() %}
    {% endif %}

    {% set objections = [] %}
    {% for site in changed %}
        {% set to_site = wardhouse.replace_site(target, name, site.site, site.fingerprint) %}
        {% do objections.extend(to_site) %}
        {% if to_site and not is_one_transaction %}
            {% call statement("take_back") %} rollback; begin; {% endcall %}
        {% elif not is_one_transaction and (objections or not loop.last) %}
            {% do adapter.commit() %}
        {% endif %}
    {% endfor %}
    {% if objections %}
        {% do exceptions.raise_database_error(objections | join("\n")) %}
    {% endif %}
    {{ return(wardhouse.finish_sites(target, changed)) }}
{% endmaterialization %}


{# A view of per_site tables. It has their fingerprints by site, so that its readers are rebuilt by site. #}
{% materialization per_site_view, adapter="duckdb" %}
    {% set target = this.incorporate(type="view") %}
    {% set name = wardhouse.literal(wardhouse.name_of(model)) %}
    {% set existing = load_cached_relation(this) %}
    {% set changed = wardhouse.rows_of(wardhouse.changed_sites(name)) %}

    {% call statement("main") %}
        {% if existing and not existing.is_view %} drop {{ existing.type }} {{ existing }}; {% endif %}
        {# To replace it takes its comments away. #}
        create {{ "or replace view" if changed else "view if not exists" }} {{ target }} as {{ sql }}
        ;
        {% for site in changed %}
            {{ wardhouse.record_site(name, site.site, site.fingerprint) }}
        {% endfor %}
    {% endcall %}
    {{ return(wardhouse.finish_sites(target, changed)) }}
{% endmaterialization %}


{# Without the database's name, a view also works in a file that is renamed, or attached to another. #}
{% macro in_same_file(relation) -%}
    {{ relation.include(database=false) }}
{%- endmacro %}


{% macro record_site(name, site, fingerprint) %}
    delete from meta.builds where relation = {{ name }} and site = {{ wardhouse.literal(site) }};
    insert into meta.builds values ({{ name }}, {{ wardhouse.literal(site) }}, '{{ fingerprint }}');
{% endmacro %}


{% macro finish_sites(target, changed) %}
    {% call statement("finish") %} {{ wardhouse.record_inputs(model) }} {% endcall %}
    {% do adapter.commit() %}
    {% set built = changed | map(attribute="site") | join(", ") %}
    {% do store_raw_result("main", message=built or "unchanged", code=none, rows_affected=none) %}
    {{ return({"relations": [target]}) }}
{% endmacro %}


{% macro shape_of(relation) %}
    {% set described = run_query("select column_name, column_type from (describe " ~ relation ~ ")") %}
    {{ return(described.rows | map("list") | list) }}
{% endmacro %}


{# Hooks shape the table too. #}
{% macro hook_sql() %}
    {% for hook in pre_hooks + post_hooks %} {{ render(hook.sql) }} {% endfor %}
{% endmacro %}


{% macro changed_sites(name) %}
    with wanted as (
        select
            sites.site,
            md5(concat(
                '{{ local_md5(sql ~ wardhouse.hook_sql()) }}',
                string_agg(inputs.fingerprint, '' order by inputs.relation)
            )) as fingerprint
        from meta.sites
        left join meta.builds as inputs
            on inputs.relation in {{ wardhouse.literals(wardhouse.inputs_of(model)) }}
            and coalesce(inputs.site, sites.site) = sites.site
        group by sites.site
    )
    select site, fingerprint
    from wanted
    anti join (select * from meta.builds where relation = {{ name }}) using (site, fingerprint)
{% endmacro %}


{# Returns the objections to the new rows. #}
{% macro replace_site(target, name, site, fingerprint) %}
    {% call statement("enter_site") %}
        set variable site = {{ wardhouse.literal(site) }};
        set variable format = (select format from meta.sites where site = getvariable('site'));
        set variable landed = (
            select map(list(source_table), list(wardhouse_landed_path(landed_file)))
            from meta.files
            where site = getvariable('site')
        );
        delete from {{ target }} where site = getvariable('site');
        {{ wardhouse.record_site(name, site, fingerprint) }}
        {{ wardhouse.record_unfinished(model) }}
    {% endcall %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% for first_stay, last_stay in wardhouse.batches() %}
        {% if loop.index is divisibleby 5 %}
            {% do log("  " ~ site ~ ": part " ~ loop.index ~ " of " ~ loop.length, info=true) %}
        {% endif %}
        {% call statement("insert") %}
            set variable first_stay = {{ first_stay }};
            set variable last_stay = {{ last_stay }};
            insert into {{ target }} select * from ({{ sql }}
            );
            reset variable first_stay;
            reset variable last_stay;
        {% endcall %}
    {% endfor %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% set check = model.config.meta.get("checked_by") %}
    {% set objections = wardhouse.rows_of(wardhouse[check]()) if check else [] %}
    {% call statement("leave_site") %}
        {% for variable in ("site", "format", "landed") %}
            reset variable {{ variable }};
        {% endfor %}
    {% endcall %}
    {{ return(objections | map(attribute="objection") | list) }}
{% endmacro %}
