{# The check of staged_events: an objection for each raw table that loses most of its rows. #}
{% macro lost_rows() %}
    {% set min_lost_rows = 5 %}
    {# An export can be wider than the cohort. It is whole if it still has rows for this many stays. #}
    {% set served_share = 0.8 %}

    with judged as (
        select
            tables.*,
            sites.format = 'local' as is_local,
            list_contains(sites.wider_tables, lower(tables.source_table)) as is_wider,
            tables.stays_with_rows / nullif(tables.stays, 0) as share_served,
            if(is_wider or share_served >= {{ served_share }}, 0, tables.unknown_id) as lost_to_id,
            case
                when is_wider then 0
                -- A publisher's clocks are sound or wholly wrong, and HiRID's ends are only inferred.
                when not is_local and tables.outside_stay < 0.8 * tables.row_count then 0
                when not tables.by_patient then tables.outside_stay
                -- A patient's rows reach beyond the unit, and a database's cover the whole hospital.
                when coalesce(share_served, 0) < if(is_local, 0.5, 0.01) then tables.outside_stay
                else 0
            end as lost_outside,
            tables.without_id + lost_to_id + tables.without_time + lost_outside
            + tables.ends_before_start as lost
        from ({{ wardhouse.unplaced_rows() }}) as tables
        inner join {{ source("meta", "sites") }} as sites on tables.site = sites.site
    ),

    explained as (
        select
            *,
            greatest(without_id, lost_to_id, without_time, lost_outside, ends_before_start) as most,
            if(most = lost, 'which ', 'of which ' || most || ' ')
            || if(stays = 0 and holds != 'stays', 'belong to a site with no stays. They ', '')
            || case most
                when without_id
                    then 'have no id (unknown_stay). That happens with merged cells, or an id on the '
                        || 'first row only'
                        || if(is_local, ': list its column under `fill_down` in the mapping.', '.')
                when without_time
                    then 'have no time (no_time). Is it another column, or a placeholder date?'
                        || if(is_local, ' For a time on the first row only, use `fill_down`.', '')
                when ends_before_start
                    then 'end before they start. Are the two columns, or day and month, swapped?'
                when lost_to_id
                    then 'have an id that no stay has (unknown_stay). Did a spreadsheet drop leading '
                        || 'zeros from one of the files, or is it another kind of id?'
                else 'are outside every stay (outside_stay). Check the unit of offsets, the order of '
                    || 'day and month, and that dates were shifted alike.'
                    || if(by_patient, ' Or did a spreadsheet drop the ids'' leading zeros?', '')
            end
            || if(
                lost_to_id + lost_outside > 0,
                ' If the table rightly covers other patients or times, list it under '
                || '`wider_tables` in sites.yml.',
                ''
            ) as cause
        from judged
        where lost * 2 > row_count and lost >= {{ min_lost_rows }}
    )

    select
        format(
            'Site ''{}'': {} loses {} of {} {}, {}',
            site, source_table, lost, row_count, if(holds = 'values', 'values', 'rows'), cause
        ) as objection
    from explained
{% endmacro %}


{# One row per raw table of the site, with the rows that could not be placed in a stay, by cause. #}
{% macro unplaced_rows() %}
    with codes as (
        select * from {{ wardhouse.current_rows(ref("wardhouse", "staged_codes"), has_stays=false) }}
        where concept is not null
    ),

    stays as (
        select * from {{ wardhouse.current_rows(ref("wardhouse", "staged_stays")) }}
    ),

    files as (
        select * from {{ wardhouse.current_rows(source("meta", "files"), has_stays=false) }}
    ),

    mapped as (
        select
            source_table,
            bool_or(by_patient) as by_patient,
            -- A code with several concepts is listed once for each.
            round(sum(row_count / concepts)) as row_count,
            round(sum(rows_without_id / concepts)) as without_id
        from codes
        group by all
    ),

    per_code as (
        select
            code_id,
            stay_id,
            outcome,
            count(*) as events
        from {{ wardhouse.current_rows(this) }}
        group by all
    ),

    placed as (
        select
            codes.source_table,
            {% for outcome in ("unknown_stay", "no_time") %}
                round(sum(if(per_code.outcome = '{{ outcome }}', events / codes.concepts, 0)))
                    as {{ outcome }},
            {% endfor %}
            round(sum(if(per_code.stay_id is null, 0, events / codes.concepts))) as in_a_stay,
            count(distinct per_code.stay_id) as stays_with_rows
        from per_code
        inner join codes on per_code.code_id = codes.code_id
        group by all
    ),

    of_values as (
        select
            mapped.*,
            'values' as holds,
            greatest(placed.unknown_stay - mapped.without_id, 0) as unknown_id,
            coalesce(placed.no_time, 0) as without_time,
            greatest(
                mapped.row_count - mapped.without_id - unknown_id - without_time
                - coalesce(placed.in_a_stay, 0),
                0
            ) as outside_stay,
            coalesce(placed.stays_with_rows, 0) as stays_with_rows
        from mapped
        left join placed on mapped.source_table = placed.source_table
    ),

    of_stays as (
        select
            'stays' as holds,
            min(map_keys(source_rows)[1]) as source_table,
            count(*) as row_count,
            count(*) filter (where outcome = 'no_stay_id') as without_id,
            count(*) filter (where outcome = 'no_time') as without_time,
            count(*) filter (where outcome = 'ends_before_start') as ends_before_start
        from stays
        having count(*) > 0
    ),

    listed as (
        select
            unnest(map_keys(source_rows)) as source_table,
            unnest(map_values(source_rows)) as row_id,
            stay_id
        from stays
    ),

    -- If the ids of a list of deaths match no stay, everyone would seem to have lived.
    of_facts as (
        select
            'facts' as holds,
            files.source_table,
            files.landed_rows as row_count,
            files.landed_rows - count(distinct listed.row_id) as unknown_id,
            count(distinct listed.stay_id) filter (where listed.row_id is not null) as stays_with_rows
        from files
        left join listed on files.source_table = listed.source_table
        where files.role = 'stays' and getvariable('format') = 'local'
        group by files.source_table, files.landed_rows
    ),

    every_table as (
        select * from of_values
        union all by name
        select * from of_stays
        union all by name
        select * from of_facts
    )

    select
        getvariable('site')::varchar as site,
        source_table,
        holds,
        coalesce(by_patient, false) as by_patient,
        {% for count in (
            "row_count", "without_id", "unknown_id", "without_time", "outside_stay",
            "ends_before_start", "stays_with_rows",
        ) %}
            coalesce({{ count }}, 0)::bigint as {{ count }},
        {% endfor %}
        (
            select count(*) from stays
            where stays.outcome = 'kept'
        ) as stays
    from every_table
{% endmacro %}
