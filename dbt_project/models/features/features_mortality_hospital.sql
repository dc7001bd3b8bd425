{{ config(alias="mortality_hospital") }}

{{ wardhouse.first_day_features(ref("cohort_mortality_hospital")) }}
