"""`wardhouse tables`."""


def tables() -> None:
    """Write a run's tables and figures for a manuscript."""
