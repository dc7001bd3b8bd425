"""The equations of a run's regression models."""
