{{ config(alias="mortality_28d") }}

{{ wardhouse.mortality_cohort(within_days=28) }}
