{# meta.features has a row for each feature column of each table in the schema features. #}
{% macro create_feature_records() %}
    create table if not exists meta.features (
        task varchar, feature varchar, kind varchar, concept varchar, scale varchar, aggregate varchar,
        window_hours integer, lag_hours integer, lower_bound double, upper_bound double,
        attribute varchar, unit varchar, label varchar
    );
{% endmacro %}


{#
    The columns are those that the table really has. One takes the record that feature_view() left
    under its name, in the task's model or in a model that it reads. Any other is the user's own SQL.
#}
{% macro record_features(task) %}
    {% set relation, task = wardhouse.literal("features." ~ task), wardhouse.literal(task) %}
    delete from meta.features where task = {{ task }};
    insert into meta.features by name
    with recursive upstream (relation) as (
        select {{ relation }}
        union
        select inputs.input from upstream inner join meta.inputs using (relation)
    ),

    queries as (
        select relation, query, regexp_extract_all(query, '/\* features: ([^*]*) \*/', 1) as comments
        from meta.queries
        semi join upstream using (relation)
        where relation = {{ relation }} or comments != []
    ),

    records as (
        select unnest(record), relation, place
        from (select relation, flatten(list_transform(comments, lambda text: from_json(text, '[{
            "feature": "varchar", "kind": "varchar", "concept": "varchar", "scale": "varchar",
            "aggregate": "varchar", "window_hours": "integer", "lag_hours": "integer",
            "lower_bound": "double", "upper_bound": "double",
            "attribute": "varchar", "unit": "varchar", "label": "varchar"
        }]'))) as records from queries), unnest(records) with ordinality as listed (record, place)
    ),

    {# After `replace (creatinine_max_24h * 88.4 as creatinine_max_24h)` the record would be untrue. #}
    redefined as (
        select lower(unnest(regexp_extract_all(
            regexp_replace(query, '{{ wardhouse.feature_views_and_comments() }}', ' ', 'gs'),
            '\bas\s+"?(\w+)"?\s*(?:,|\)|from\b)', 1, 'i'
        ))) as name
        from queries
    ),

    true_records as (
        select distinct on (feature) * exclude (relation, place)
        from records
        where lower(feature) not in (from redefined)
        order by relation != {{ relation }}, relation, place
    ),

    task_columns as (
        select schema_name, column_name as feature, column_index
        from duckdb_columns()
        where database_name = current_database() and table_name = {{ task }}
    )

    select
        {{ task }} as task,
        feature,
        true_records.* exclude (feature) replace (
            coalesce(kind, 'own') as kind, coalesce(concept, feature) as concept, coalesce(label, feature) as label
        )
    from task_columns
    left join true_records using (feature)
    where schema_name = 'features'
        and feature not in (select feature from task_columns where schema_name = 'cohorts')
        and feature not in ('site', 'stay_id', 'patient_id', 'prediction_minute', 'label')
    order by column_index;
{% endmacro %}


{# The readable names that a model gives its columns: meta={"labels": {column: text}, "units": {column: text}}. #}
{% macro record_own_names(node) %}
    {% set of_task = "task = " ~ wardhouse.literal(node.alias) %}
    {% for key, field in (("labels", "label"), ("units", "unit")) %}
        {% set texts = node.config.meta.get(key) or {} %}
        {% do wardhouse.refuse_unless_texts(texts, "the " ~ key ~ " of " ~ node.name) %}
        {% for feature, text in texts.items() if text %}
            select error({{ wardhouse.literal("The " ~ key ~ " of " ~ node.name ~ " name " ~ feature ~ ", which is none of its features.") }})
            where {{ wardhouse.literal(feature) }} not in (select feature from meta.features where {{ of_task }});
            update meta.features set {{ field }} = {{ wardhouse.literal(text) }}
            where {{ of_task }} and feature = {{ wardhouse.literal(feature) }};
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# A pattern for the parts of a model's SQL that are not the user's own code. #}
{% macro feature_views_and_comments() %}
    {% set marker = wardhouse.point_in_time_marker() | replace("*", "\\*") %}
    {{ return(marker ~ ".*?" ~ marker ~ "|--[^\\n]*|/\\*.*?\\*/") }}
{% endmacro %}


{# No hook runs when a table is made, changed or dropped by hand. #}
{% macro record_features_of_tables_by_hand() %}
    {% set tables = "select * from (" ~ wardhouse.all_stored() ~ ") where schema_name = 'features'" %}
    {% set by_hand = wardhouse.rows_of(tables ~ " and relation not in (select relation from meta.queries)") %}
    {% call statement("record_features") %}
        delete from meta.features where task not in (select table_name from ({{ tables }}));
        {% for table in by_hand %} {{ wardhouse.record_features(table.table_name) }} {% endfor %}
    {% endcall %}
{% endmacro %}
