{{ config(alias="readmission_iread") }}

{{ wardhouse.shared_discharge_features(ref("cohort_readmission_iread"), concepts="iread") }}
