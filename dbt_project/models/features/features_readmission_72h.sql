{{ config(alias="readmission_72h") }}

{{ wardhouse.shared_discharge_features(ref("cohort_readmission_72h")) }}
