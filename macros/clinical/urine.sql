{#
    Rates from the records of the 48 h up to each record. Each macro gives an expression, and adds
    the summaries that it reads to `wanted`, for with_earlier() to work out.

    A record holds the urine since the one before. So a window reaches back to the last record
    outside it, and is divided by the time really covered: uncharted is not zero. After a gap of
    over a day, a record no longer says what time it covers; derived.urine_rate can be stricter.
    A `closed` window also holds the record at its very start, and takes a first record to cover
    an hour.
#}
{% macro urine_per_hour(wanted, hours, window, covers=none) -%}
    {%- set reach = hours * 60 - (0 if window == "closed" else 1) -%}
    {%- set volume, first_inside, opened = "volume_" ~ reach, "first_inside_" ~ reach, "last_before_" ~ reach -%}
    {%- do wanted.update({
        volume: ("sum", "value", reach, 0),
        first_inside: ("min", "minute", reach, 0),
        opened: ("max", "minute", 48 * 60, reach + 1),
    }) -%}
    {%- if window == "closed" -%}
        {%- set opened = "coalesce(" ~ opened ~ ", " ~ first_inside ~ " - 60)" -%}
    {%- endif -%}
    {%- set least_hours, most_hours = covers or (hours, 48) -%}
    case
        when {{ first_inside }} - {{ opened }} <= 24 * 60
            and minute - {{ opened }} between {{ least_hours * 60 }} and {{ most_hours * 60 }}
            then {{ volume }} * 60 / (minute - {{ opened }})
    end
{%- endmacro %}


{% macro urine_per_day(wanted, rule) -%}
    {%- if rule == "charted_sum" -%}
        {#- This hour and the 24 before it, scaled to a day. Uncharted hours since the first are dry. #}
        {%- do wanted.update({
            "first_minute": ("min", "minute", 48 * 60, 0),
            "volume_of_day": ("sum", "value", "24 * 60 + minute_of_hour", 0),
        }) -%}
        {%- set hours = "(floor(minute / 60) - floor(first_minute / 60) + 1)" -%}
        if({{ hours }} >= 12, coalesce(volume_of_day, 0) * 24 / least({{ hours }}, 25), null)
    {%- elif rule == "22_to_30_h" -%}
        24 * {{ wardhouse.urine_per_hour(wanted, 23, "closed", covers=(22, 30)) }}
    {%- else -%}
        24 * {{ wardhouse.urine_per_hour(wanted, 24, "open") }}
    {%- endif -%}
{%- endmacro %}
