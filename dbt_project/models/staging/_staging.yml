models:
  - name: code_map
    description: >-
      One row per site and mapping rule. A site is built again only if its own rows change.
  - name: conversions
    description: One row per concept and unit spelling, and per range that gives a unit away.
  - name: staged_stays
    description: >-
      One row per raw stay, with its outcome and the clock that its events are timed on.
    config: {materialized: per_site}
  - name: staged_codes
    description: >-
      One row per code, unit and concept found in a site's files, with its conversion.
    config: {materialized: per_site}
  - name: staged_events
    description: >-
      One row per mapped cell, concept and stay, converted and judged, rejected ones included. It
      is where the values of core.measurements are stored.
    config: {materialized: per_site}
  - name: staged_presence
    description: >-
      One row per table of treatments and stay that has any row in it, mapped or not, by the end
      of its first day.
    config: {materialized: per_site}
  - name: staged_failures
    description: >-
      The rows of quality.failing_codes. Every feature view waits for them, so that a task that
      reads such a code can be refused, while their test skips no other task.
    config: {materialized: per_site}
