models:
  - name: discharges
    description: >-
      One row per discharge that any readmission task predicts at, with the features of all five.
    config: {materialized: per_site, meta: {in_batches: true}}
