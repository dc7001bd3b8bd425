"""Splits, plan, fits, metrics and statistics: from a task's rows to scored predictions."""
