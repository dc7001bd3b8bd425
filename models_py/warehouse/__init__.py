"""The DuckDB file and the dbt project: building, reading and auditing them."""
