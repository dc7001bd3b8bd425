{# A time of the course, the setting that holds it, and how its column is judged. #}
{% set times = [
    ("start", "start", "move"),
    ("left", "end", "move"),
    ("admitted", "hospital_admission", "move"),
    ("discharged", "hospital_discharge", "discharge"),
    ("death", "death", "death"),
] %}

with times_0 as (
    select
        * exclude (died_in_unit, died_in_hospital),
        {% for time, setting, _ in times[1:] %}
            if({{ setting }}_time.is_date, null, {{ setting }}_time.second) as {{ time }}_second,
        {% endfor %}
        date_sub('year', birth_date, start_date) as whole_years,
        start_date - (birth_date + to_years(whole_years::integer))::date as days_since_birthday,
        -- An export says "has not died" of a patient who is still there.
        end_time is null and count(end_time) over () > 0 and discharged_to is null
            as is_still_in_unit,
        hospital_discharge_time is null
        and (is_still_in_unit or count(hospital_discharge_time) over () > 0) as is_still_in,
        if(is_still_in_unit and not died_in_unit, null, died_in_unit) as dies_in_unit,
        if(is_still_in and not died_in_hospital, null, died_in_hospital) as dies_in_hospital,
        coalesce(died_in_unit or died_in_hospital, false) as ends_in_death,
        coalesce(death_time.may_be_utc or hospital_discharge_time.may_be_utc, false) as may_be_utc,
        coalesce(end_time.clock = 0, false) as left_is_midnight,
        false as is_whole_visit,
        coalesce(not died_in_unit, false) as moves_on
    from {{ source("local", "stays") }}
),

-- Spreadsheets drop the time of day at midnight, so one or two such moves prove nothing.
{% for time, setting, event in times %}
    times_{{ loop.index }} as (
        {{ wardhouse.with_day(
            "times_" ~ loop.index0, time, event,
            date="if(" ~ setting ~ "_time.is_date, " ~ setting ~ "_time.second, null)",
            clock=setting ~ "_time.clock",
            may_be_utc=setting ~ "_time.may_be_utc",
            min_midnights=3 if event == "move" else 1,
        ) }}
    ),
{% endfor %}

bounded as ({{ wardhouse.with_bounds("times_" ~ times | length) }}),

with_outcomes as (
    select
        * exclude (is_still_in_unit),
        dies_in_unit as died_in_unit,
        dies_in_hospital as died_in_hospital,
        false as is_still_in_unit
    from bounded
),

stays as ({{ wardhouse.with_minutes("with_outcomes") }})

select
    source_rows,
    stay_id,
    source_stay_id,
    patient_id,
    patient_key,
    admission_id,
    hospital_id,
    region,
    unit_type,
    is_step_down,
    sex,
    ethnicity,
    language,
    admission_type,
    arrival_mode,
    attributes,
    start_second,
    died_in_unit,
    died_in_hospital,
    discharged_to,
    outcomes,
    coalesce(setting, 'icu') as setting,
    coalesce(age, whole_years + days_since_birthday / 366) as age,
    coalesce(stays.admission_year, year(start_date)) as admission_year,
    case
        when admission_month is not null then admission_month
        -- A year that is given apart from the dates shows that they were shifted.
        when bool_and(stays.admission_year = year(start_date)) over () is not false
            then month({{ wardhouse.real_start("stays", "start_date") }})
    end as admission_month,
    hospital_admission_minute,
    los_minutes,
    latest_end_minute,
    {{ wardhouse.minutes_between(
        "start_second", "observed_until_time.second + if(observed_until_time.is_date, 12 * 3600, 0)"
    ) }} as observed_minutes,
    hospital_discharge_minute,
    dated_death_minute,
    -- A death after discharge too. With a date alone, it is sure only when that day ends.
    coalesce(
        death_minute,
        {{ wardhouse.minutes_between("start_second", "coalesce(death_day + 86400, death_second)") }}
    ) as death_minute
from stays
