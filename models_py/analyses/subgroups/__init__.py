"""A model's results in subgroups of patients."""
