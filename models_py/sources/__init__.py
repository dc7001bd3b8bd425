"""Raw files to typed Parquet. What their columns mean is left to the dbt models."""
