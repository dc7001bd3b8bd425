"""Raw files to typed Parquet, once per file. What the columns mean is left to the dbt models."""
