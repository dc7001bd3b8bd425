{{ config(alias="mortality_90d") }}

{{ wardhouse.first_day_features(ref("cohort_mortality_90d")) }}
