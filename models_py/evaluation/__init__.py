"""From a task's features to predictions, metrics and a report. `run.evaluate` is the way in."""
