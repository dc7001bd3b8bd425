sources:
  - name: local
    description: >-
      A hospital's own extract. Its mapping file names the raw tables, and models_py/sources/local lands
      them in these two shapes.
    tables:
      - name: stays
        config:
          meta:
            role: stays
            external_location: "read_parquet(getvariable('landed')['stays'], hive_partitioning = false)"
      - name: cells
        config:
          meta:
            role: long
            external_location: >-
              read_parquet(list_filter(
              map_values(getvariable('landed')), lambda path: path like '%.cells.parquet'),
              hive_partitioning = false)
