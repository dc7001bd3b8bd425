"""What each feature does to a model's risk, and how that differs between sites."""
