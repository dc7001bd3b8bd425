{# The multi-institution paper's exclusions. They need study_multi_records joined as `record`. #}
{% macro multi_institution_steps() %}
    {{ return(wardhouse.adults_in_intensive_care(keep_step_down=true) + [
        ("a stay of 6 h or more (looks ahead)", "los_minutes >= 6 * 60"),
        ("values in 4 hours or more (looks ahead)", "record.measured_hours >= 4"),
        ("never over 12 h without a value (looks ahead)", "record.longest_gap_hours <= 12"),
    ]) }}
{% endmacro %}


{# Hourly for 7 days. As in the paper, the 6 hours after the onset are positive too. #}
{% macro multi_institution_onsets(onsets, condition, steps, joins={}, keep={}) -%}
    {%- set hospitals -%}
        (
            select
                site,
                stay_id,
                count(onset_minute) over (partition by site, hospital_id) > 0 as has_cases
            from {{ ref("wardhouse", "stays") }}
            left join {{ onsets }} using (site, stay_id)
        )
    {%- endset -%}
    {{ wardhouse.cohort(
        title=condition ~ " in the ICU",
        who=wardhouse.adults_in_words(keep_step_down=true) ~ ", with no onset in their first 6 hours",
        when="Every hour, from 1 hour to 7 days after admission",
        outcome=condition ~ " that begins in the next 6 hours, or began in the past 6",
        predict_at="60",
        every_hours=1,
        until="7 * 24 * 60",
        label="coalesce(onsets.onset_minute < prediction_minute + 6 * 60, false)",
        joins=dict(record=ref("wardhouse", "study_multi_records"), onsets=onsets, hospitals=hospitals, **joins),
        steps=wardhouse.multi_institution_steps() + steps + [
            ("the hospital has a case (looks ahead)", "hospitals.has_cases"),
            ("no onset in the first 6 h (looks ahead)", "coalesce(onsets.onset_minute >= 6 * 60, true)"),
            ("up to 6 h after the onset", "coalesce(prediction_minute <= onsets.onset_minute + 6 * 60, true)"),
        ],
        keep=dict(onset_minute="onsets.onset_minute", **keep),
    ) }}
{%- endmacro %}


{# The last value carried forward. Eight days reach back to before the admission. #}
{% macro multi_institution_features(cohort) -%}
    {{ wardhouse.feature_view(cohort, concepts="multi_institution", window_hours=8 * 24, aggregates="last") }}
{%- endmacro %}
