sources:
  - name: meta
    description: Written from sites.yml and the raw files at the start of every build.
    tables:
      - name: sites
      - name: files
      - name: own_codes
      - name: own_concepts
      - name: features
        description: One row per task and feature column, which says what the column is.
        columns:
          - name: task
            description: The table in the schema features.
          - name: feature
            description: The name of the column in that table.
          - name: kind
            description: >-
              What made it. A window of feature_view() is a measurement or a treatment, and its other columns
              are a score, a static or an attribute. Any other SQL is own.
          - name: concept
            description: The concept that a window summarises. For any other kind, the column's own name.
          - name: scale
            description: For a window, its concept's scale in core.concepts.
          - name: aggregate
            description: How the window's values are summarised, such as max.
          - name: window_hours
            description: The length of the window.
          - name: lag_hours
            description: How long before the prediction the window ends.
          - name: lower_bound
            description: Values below this were ignored. Null unless feature_view() was given bounds.
          - name: upper_bound
            description: Values above this were ignored. Null unless feature_view() was given bounds.
          - name: attribute
            description: For an attribute, its name in core.stays.attributes.
          - name: unit
            description: The unit of the column's values. Null if they have none, or it is unknown.
          - name: label
            description: A readable name, such as "Heart rate, highest in 24 h".
