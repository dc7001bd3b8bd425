{{ config(alias="mortality_hospital") }}

{{ wardhouse.mortality_cohort() }}
