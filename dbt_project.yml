name: wardhouse
profile: wardhouse
require-dbt-version: ">=1.11.0"

model-paths: [dbt_project/models]
test-paths: [dbt_project/tests]
seed-paths: [seeds]
macro-paths: [macros]

flags:
  send_anonymous_usage_stats: false
  indirect_selection: buildable
  skip_nodes_if_on_run_start_fails: true

vars:
  # Or mimic_code or ricu. The vars of a project that has this one as a package overrule it.
  definitions: wardhouse

on-run-start:
  - "{{ wardhouse.start_build() }}"
on-run-end:
  - "{{ wardhouse.finish_build(results) }}"
  - "{{ wardhouse.write_comments(results) }}"

seeds:
  wardhouse:
    +schema: seeds
    # dbt would otherwise keep the old columns of a seed that gained one.
    +full_refresh: true
    # Any hook begins the transaction. dbt would drop the old table before it, and a kill lose both.
    +pre-hook: select 1
    +post-hook: "{{ wardhouse.record_seed() }}"
    mappings:
      +column_types: {code: varchar, value_set: varchar, only_if: varchar, note: varchar}

models:
  wardhouse:
    # A model of your own in these folders is an ordinary table, rebuilt whole by every build.
    +materialized: table
    +post-hook: "{{ wardhouse.record_build() }}"
    sources: {+materialized: ephemeral}
    staging: {+schema: staging}
    core: {+schema: core}
    derived: {+schema: derived}
    cohorts: {+schema: cohorts}
    features: {+schema: features}
    # Work that several tasks share. Unlike staging, `wardhouse audit` rebuilds it from the past.
    interim: {+schema: interim}
    quality: {+schema: quality}
    # Papers' own tasks, some of which look ahead. Only `wardhouse study` builds them.
    studies:
      # dbt does not show --vars to this file where Wardhouse is a package, but does the environment.
      +enabled: "{{ (var('studies', false) or env_var('WARDHOUSE_STUDIES', '') != '') | as_bool }}"
      +materialized: per_site
      +schema: derived
      cohorts: {+schema: cohorts}
      features: {+schema: features, +meta: {in_batches: true}}
