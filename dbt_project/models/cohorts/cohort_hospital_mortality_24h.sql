{{ config(alias="hospital_mortality_24h") }}

{{ wardhouse.mortality_cohort() }}
