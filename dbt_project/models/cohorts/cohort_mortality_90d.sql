{{ config(alias="mortality_90d") }}

{{ wardhouse.mortality_cohort(within_days=90) }}
