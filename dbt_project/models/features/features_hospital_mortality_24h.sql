{{ config(alias="hospital_mortality_24h") }}

{{ wardhouse.feature_view(
    ref("cohort_hospital_mortality_24h"),
    window_hours=24,
    aggregates=["last", "mean", "min", "max"],
) }}
