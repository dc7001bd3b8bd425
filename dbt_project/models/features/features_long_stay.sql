{{ config(alias="long_stay") }}

{{ wardhouse.first_day_features(ref("cohort_long_stay")) }}
