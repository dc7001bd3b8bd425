{{ config(alias="readmission_late") }}

{{ wardhouse.shared_discharge_features(ref("cohort_readmission_late")) }}
