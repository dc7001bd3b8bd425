{{ config(alias="transfusion") }}

{% set is_matched = var("transfusion_controls", "all") == "matched" %}
{% if is_matched %}
    {{ config(meta={"uses_hindsight": {
        "predict_at": "The matched design times each prediction by a transfusion.",
        "sampled by outcome (looks ahead)": "The matched design draws controls for the cases.",
    }}) }}
{% endif %}

{# Nobody knows at the bedside who will be transfused within the gap, so those hours stay in. #}
{{ wardhouse.cohort(
    title="Red-cell transfusion in the ICU",
    who=wardhouse.adults_in_words()
        ~ (", sampled by their outcome" if is_matched else ", with no transfusion known so far"),
    when="2 hours before a patient's first transfusion, or at a matched time if there was none"
        if is_matched else "Every hour, from 3 hours to 7 days after admission",
    outcome="A first red-cell transfusion 2 to 3 hours later",
    predict_at="plan.matched_minute" if is_matched else "3 * 60",
    every_hours=none if is_matched else 1,
    until="7 * 24 * 60",
    joins={"plan": ref("transfusion_plan")},
    onset="plan.first_transfusion_minute",
    onset_known="plan.transfusion_known_minute",
    gap_hours=2,
    gap_label=false,
    horizon_hours=1,
    steps=wardhouse.adults_in_intensive_care() + [
        ("the hospital reports transfusions", "plan.is_reported"),
        (
            "sampled by outcome (looks ahead)" if is_matched else "sampled",
            "plan.sampling_weight is not null",
        ),
    ],
    keep={"sampling_weight": "plan.sampling_weight"},
) }}
