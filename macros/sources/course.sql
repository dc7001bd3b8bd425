{#
    A stay's times and outcome, where any of its five times can be a date alone. `stays` has:

    start, left, admitted, discharged, death   each as with_day() gives it
    admission_id, moves_on                     as icu_stays_in() gives them
    ends_in_death    the record of the discharge says that the patient died
    is_still_in      the hospital stay was not over when the data were extracted
    is_whole_visit   the admission is the stay itself, so its destination is the unit's
    may_be_utc       a time on the hour could be another zone's midnight
    left_is_midnight the end is at midnight, though its column did not show that to be a date
#}

{# The discharge can be recorded this long after the patient left. #}
{% macro paperwork_seconds() -%}
    3600
{%- endmacro %}


{# A death is certified, and the discharge follows, well within this time. #}
{% macro certifying_seconds() %}
    {{ return(6 * 3600) }}
{% endmacro %}


{# `stays` with `<time>_earliest` and `<time>_latest`, and died_at if either record has a time of day. #}
{% macro with_bounds(stays) -%}
    {%- set day = 86400 -%}
    {%- set certifying = wardhouse.certifying_seconds() -%}
    {#- A death decades before the stay is a placeholder, and so is a discharge before it began. #}
    with believed as (
        select
            * replace (
                {%- for time, seconds_before in [("death", 10 * 365 * day), ("discharged", day)] %}
                {%- for part in ("second", "day") %}
                if(
                    {{ wardhouse.latest_of(time) }} < {{ wardhouse.earliest_of("start") }} - {{ seconds_before }}
                    {{ "or discharged_second = admitted_second and discharged_day is null and not ends_in_death and start_second >= admitted_second" if time == "discharged" }},
                    null, {{ time }}_{{ part }}
                ) as {{ time }}_{{ part }},
                {%- endfor %}
                {%- endfor %}
            )
        from {{ stays }}
    ),

    {#- A lone midnight, or one in UTC, is given away by another time of the same stay. #}
    redated as (
        select
            * replace (
                coalesce(left_day, if(
                    left_is_midnight and (
                        start_second - left_second between 1 and {{ day }}
                        or ends_in_death and death_day is null and death_second - left_second between 1 and {{ day }}
                    ),
                    left_second, null
                )) as left_day,
                coalesce(discharged_day, if(
                    may_be_utc and discharged_second % 1800 = 0
                    and death_day is null and death_second - discharged_second between 1 and {{ day }}
                    and (ends_in_death or death_second <= left_second),
                    discharged_second, null
                )) as discharged_day,
                coalesce(death_day, if(
                    (may_be_utc and death_second % 1800 = 0 or is_whole_visit)
                    and discharged_day is null
                    and coalesce(discharged_second, left_second) - death_second
                        between if(death_second < start_second, 0, {{ certifying }}) and {{ day + certifying }}
                    and not coalesce(
                        death_second between greatest(start_second, left_second - 2 * 3600) and left_second
                        and not moves_on,
                        false
                    ),
                    death_second, null
                )) as death_day
            )
        from believed
    )

    select
        *,
        {%- for time in ("start", "left", "admitted", "discharged", "death") %}
        {{ wardhouse.earliest_of(time) }} as {{ time }}_earliest,
        {{ wardhouse.latest_of(time) }} as {{ time }}_latest,
        {%- endfor %}
        coalesce(death_latest < start_earliest, false) as opens_after_death,
        coalesce(death_day is null and death_second is not null, false) as is_death_timed,
        case
            when is_death_timed then death_second
            when discharged_day is null and discharged_second is not null then least(discharged_second, death_latest)
        end as died_at
    from redated
{%- endmacro %}


{#
    The rows of with_bounds(), with died_in_hospital and died_in_unit. They also need:

    destination    where the patient went from the hospital, if that is known
    has_died       there is a record of the patient's death, with a date or without
    lists_deaths   no such record means that the patient lived
#}
{% macro with_deaths(stays) -%}
    {%- set paperwork = wardhouse.paperwork_seconds() -%}
    with in_hospital as (
        select
            *,
            case
                when ends_in_death then true
                when death_latest < admitted_earliest then null
                {#- A date cannot tell a death here from one later that day, so a destination wins. #}
                when destination is not null and not is_still_in then case
                    when opens_after_death then null
                    when is_whole_visit or coalesce(death_latest > discharged_earliest, true) then false
                    when is_death_timed and death_second % 1800 != 0 then true
                    when death_latest + 86400 > discharged_earliest then false
                end
                when death_earliest <= greatest(discharged_latest, left_latest) then true
                {#- A death can be certified some hours after the visit was closed. #}
                when is_death_timed and death_second <= discharged_latest + {{ wardhouse.certifying_seconds() }} then true
                when not is_death_timed and death_day // 86400 = discharged_latest // 86400 then true
                when death_earliest <= discharged_latest + if(is_death_timed, 86400, {{ wardhouse.certifying_seconds() }})
                    then null
                when is_still_in or discharged_latest is null then null
                when lists_deaths and (death_earliest is not null or not has_died) then false
            end as died_in_hospital,
            {#- The end of such a stay is only the day of the extraction. #}
            is_still_in and died_in_hospital is null and not moves_on
                and coalesce(left_latest >= discharged_earliest - {{ paperwork }}, false) as is_still_in_unit
        from {{ stays }}
    )

    select
        *,
        case
            when opens_after_death or is_still_in_unit then null
            when start_earliest < max(start_earliest) filter (where not opens_after_death)
                over (partition by admission_id) then false
            when left_latest is null then if(died_in_hospital and not moves_on, true, null)
            when died_in_hospital then case
                when is_whole_visit then true
                when died_at is null then not moves_on and least(death_earliest, discharged_earliest) <= left_latest
                when left_day is not null then not moves_on and died_at <= left_latest
                when is_death_timed then least(died_at, discharged_latest) <= left_latest
                else died_at <= left_latest + if(moves_on, 0, {{ paperwork }})
            end
            when not died_in_hospital or moves_on or discharged_earliest > left_latest + {{ paperwork }} then false
        end as died_in_unit,
        case
            when left_latest is null or is_still_in_unit then null
            when died_in_hospital or discharged_earliest > left_latest + {{ paperwork }} then 'ward'
            when is_still_in then if(moves_on, 'ward', null)
            else destination
        end as discharged_to
    from in_hospital
{%- endmacro %}


{# The rows of with_bounds(), given their deaths and is_still_in_unit, with the contract's times. #}
{% macro with_minutes(stays) -%}
    {%- set midway, since = wardhouse.midway, wardhouse.minutes_between -%}
    {#- A date alone is placed midway in the part of the day that the other times leave. #}
    with placed as (
        select
            *,
            if(start_day is null, start_second, {{ midway(
                "least(greatest(start_earliest, admitted_earliest), start_latest)",
                "greatest(start_earliest, least(start_latest, left_latest, if(died_in_unit, died_at, null)))",
            ) }}) as started,
            greatest(left_earliest, least(left_latest, discharged_latest)) as left_by,
            case
                when is_still_in_unit then null
                when left_day is null then left_second
                when left_latest < started then left_latest
                when died_in_unit and died_at between left_earliest and left_latest then greatest(died_at, started)
                else {{ midway("greatest(left_earliest, started)", "greatest(left_by, started)") }}
            end as ended,
            case
                when is_still_in and died_in_hospital is null then null
                when discharged_day is null then discharged_second
                else discharged_latest + 1
            end as discharged,
            case
                when opens_after_death then death_latest
                when died_in_unit then if(
                    is_whole_visit and not is_death_timed,
                    ended,
                    least(died_at, ended, if(is_death_timed, null, death_latest + 1))
                )
                when died_in_hospital and is_death_timed then least(death_second, discharged)
                when died_in_hospital then coalesce(died_at, least(death_latest + 1, discharged))
            end as died,
            if(
                admitted_day is null,
                admitted_second,
                least(admitted_day + 12 * 3600, started)
            ) as admitted
        from {{ stays }}
    )

    select
        * replace (started as start_second),
        {#- The stays of an admission are ordered by this, so all count from one moment. #}
        {{ since("started", "if(admitted_day is null or admission_id is null, admitted, min(admitted) over (partition by admission_id))") }}
            as hospital_admission_minute,
        {{ since("started", "ended") }} as los_minutes,
        {{ since("started", "if(is_still_in_unit, greatest(left_earliest, started), null)") }} as observed_minutes,
        {{ since("started", "if(left_day is null, null, left_by)") }} as latest_end_minute,
        {{ since("started", "discharged") }} as hospital_discharge_minute,
        {{ since("started", "died") }} as death_minute,
        {{ since("started", "coalesce(death_day + 12 * 3600, death_second)") }} as dated_death_minute
    from placed
{%- endmacro %}


{# All three steps, for a format whose outcomes follow from its times. #}
{% macro with_course(stays) -%}
    with bounded as ({{ wardhouse.with_bounds(
        "(select *, true as may_be_utc, false as left_is_midnight from " ~ stays ~ ")"
    ) }}),
    with_outcomes as ({{ wardhouse.with_deaths("bounded") }})
    select * from ({{ wardhouse.with_minutes("with_outcomes") }})
{%- endmacro %}


{# The contract's columns among those of with_course(). #}
{% macro course_columns() -%}
    start_second, hospital_admission_minute, los_minutes, observed_minutes, latest_end_minute,
    hospital_discharge_minute, death_minute, dated_death_minute, died_in_unit, died_in_hospital,
    discharged_to
{%- endmacro %}
