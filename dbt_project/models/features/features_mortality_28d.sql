{{ config(alias="mortality_28d") }}

{{ wardhouse.first_day_features(ref("cohort_mortality_28d")) }}
