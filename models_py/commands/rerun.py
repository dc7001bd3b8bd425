"""`wardhouse rerun`."""


def rerun() -> None:
    """Repeat a run, and say what differs if the numbers do."""
