"""Balancing nurses' workloads by predicted risk."""
