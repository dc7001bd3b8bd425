{{ config(alias="readmission_any") }}

{{ wardhouse.shared_discharge_features(ref("cohort_readmission_any")) }}
