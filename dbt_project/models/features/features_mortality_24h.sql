{{ config(alias="mortality_24h") }}

{{ wardhouse.first_day_features(ref("cohort_mortality_24h")) }}
