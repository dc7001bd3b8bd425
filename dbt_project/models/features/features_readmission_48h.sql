{{ config(alias="readmission_48h") }}

{{ wardhouse.shared_discharge_features(ref("cohort_readmission_48h")) }}
