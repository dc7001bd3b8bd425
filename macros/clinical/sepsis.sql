{% macro sofa_parts() %}
    {{ return([
        "sofa_respiratory", "sofa_coagulation", "sofa_liver",
        "sofa_cardiovascular", "sofa_neurological", "sofa_renal",
    ]) }}
{% endmacro %}


{#
    For each `minute` in `suspicions`, the first hour from 48 h before it to 24 h after it in
    which the hourly SOFA in `course` is two points above the baseline:

    organs_measured  its lowest so far in that window. An organ is at its first value until it is
                     measured, and at its last afterwards, so that testing alone is no rise
    lowest_total     the same, with 0 for an organ that was not measured
    zero             0, within the stay

    `arrival` is (suspected within, risen within), in hours. A rise on arrival that was over before
    a later suspicion belongs to the admission, not to that infection, so the next rise counts.
#}
{% macro sofa_rises(suspicions, course, baseline, arrival=none) -%}
    {%- set parts = wardhouse.sofa_parts() -%}
    {#- SOFA can rise or recover only in an hour in which a part changes, and few hours do. #}
    with changes as (
        select *, max(hour) over (partition by site, stay_id) as last_hour
        from {{ wardhouse.current_rows(course) }}
        {{ "where hour >= 0" if baseline == "zero" }}
        qualify hash({{ parts | join(", ") }})
            is distinct from lag(hash({{ parts | join(", ") }})) over (partition by site, stay_id order by hour)
    ),

    levels as (
        select
            site,
            stay_id,
            hour as from_hour,
            coalesce(lead(hour) over so_far - 1, last_hour) as to_hour,
            coalesce(list_sum([{{ parts | join(", ") }}]), 0)::integer as total,
            {%- if baseline == "organs_measured" %}
            coalesce(list_sum([
                {%- for part in parts %}
                last_value({{ part }} ignore nulls) over so_far - first_value({{ part }} ignore nulls) over so_far,
                {%- endfor %}
            ]), 0) as level
            {%- else %}
            list_sum([{{ parts | join(", ") }}]) as level
            {%- endif %}
        from changes
        window so_far as (partition by site, stay_id order by hour)
    ),

    course_around as (
        select
            suspected.site, suspected.stay_id, minute, total,
            greatest(from_hour, suspected_hour - 48)::bigint as hour,
            level {{ "- min(level) over (partition by suspected.site, suspected.stay_id, minute order by from_hour)" if baseline != "zero" }} as rise
        from (
            select distinct site, stay_id, minute, floor(minute / 60)::integer as suspected_hour from {{ suspicions }}
        ) as suspected
        {#- The weeks in which a suspicion could reach a level, so that a long stay is not quadratic. #}
        inner join (
            select *, unnest(range(floor((from_hour - 24) / 168)::integer, floor((to_hour + 48) / 168)::integer + 1)) as week
            from levels
        ) as levels
            on suspected.site = levels.site and suspected.stay_id = levels.stay_id
            and floor(suspected_hour / 168)::integer = levels.week
            and to_hour >= suspected_hour - 48 and from_hour <= suspected_hour + 24
    )
    select site, stay_id, minute, min(hour) * 60 as onset_minute, arg_min(total, hour) as sofa
    from course_around
    {%- if arrival %}
    left join (
        select site, stay_id, minute, min(hour) as recovered_hour
        from (
            select *, min(if(rise >= 2, hour, null)) over (partition by site, stay_id, minute) as risen_hour
            from course_around
            where minute >= {{ arrival[0] * 60 }} and hour < floor(minute / 60)
        )
        where risen_hour < {{ arrival[1] }} and hour > risen_hour and rise < 2
        group by all
    ) using (site, stay_id, minute)
    {%- endif %}
    where rise >= 2 {{ "and coalesce(hour > recovered_hour, true)" if arrival }}
    group by all
{%- endmacro %}
