{{ config(alias="hospital_mortality_24h") }}

{{ wardhouse.first_day_features(ref("cohort_hospital_mortality_24h")) }}
