{# What formats have in common that list a patient's locations instead of ICU stays. #}

{#
    The first ICU row of each stay, with `left_second` and `left_day`, when the stay ended, and
    `moves_on`, whether a ward came next. `moves` has admission_id, row_id, place (icu, theatre or
    ward), and start and end as with_day() gives them. A move to another bed or ICU, or to theatre
    and back, is neither a discharge nor a readmission.
#}
{% macro icu_stays_in(moves) -%}
    {%- set max_gap_seconds = 3600 -%}
    {%- set start, end = wardhouse.earliest_of("start"), wardhouse.latest_of("end") -%}
    with gaps as (
        select
            *,
            {{ start }} - max({{ end }}) over (
                partition by admission_id order by {{ start }}, row_id
                rows between unbounded preceding and 1 preceding
            ) as gap_seconds
        from {{ moves }}
        where place != 'ward'
            {#- An earlier export has the same row, not yet closed. #}
            and not ({{ end }} is null and (admission_id, place, {{ start }}) in (
                select (admission_id, place, {{ start }}) from {{ moves }} where {{ end }} is not null
            ))
    ),

    spells as (
        select
            * exclude (gap_seconds),
            count(*) filter (
                where gap_seconds is null or gap_seconds > {{ max_gap_seconds }}
            ) over (partition by admission_id order by {{ start }}, row_id) as spell
        from gaps
    ),

    stays as (
        select
            * exclude (spell),
            {# A last row with no end is a patient who is still there. #}
            max({{ start }}) filter (where {{ end }} is null) over stay = max({{ start }}) over stay
                as is_open,
            if(is_open, null, arg_max_null(end_second, {{ end }}) over stay) as left_second,
            if(is_open, null, arg_max_null(end_day, {{ end }}) over stay) as left_day
        from spells
        where place = 'icu'
        window stay as (partition by admission_id, spell)
        qualify row_number() over (stay order by {{ start }}, row_id) = 1
    ),

    wards as (
        select admission_id, max({{ start }}) as last_ward_second
        from {{ moves }}
        where place = 'ward' and coalesce({{ wardhouse.earliest_of("end") }} > {{ start }}, true)
        group by all
    )

    select
        stays.* exclude (is_open, place, end_second, end_day),
        coalesce(
            last_ward_second > {{ start }}
            and last_ward_second >= {{ wardhouse.earliest_of("left") }} - {{ max_gap_seconds }},
            false
        ) as moves_on
    from stays
    left join wards using (admission_id)
{%- endmacro %}


{# The start of the stay. Null where dates are plainly invented: moved to the next century, or many stays on one day. #}
{% macro real_start(stays, start="make_timestamp(start_second * 1000000)") -%}
    case
        when (
            select max(day) < date '2100-01-01' and max(stays) <= greatest(10, sum(stays) / 10)
            from (select {{ start }}::date as day, count(*) as stays from {{ stays }} group by all)
        ) then {{ start }}
    end
{%- endmacro %}
