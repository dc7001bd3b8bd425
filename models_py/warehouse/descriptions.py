"""A task in a reader's words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskDescription:
    """Each is empty where it is not known."""

    title: str = ""  # "Death in the ICU"
    who: str = ""  # "Adults in intensive care"
    when: str = ""  # "24 hours after admission to the unit"
    outcome: str = ""  # "Death before leaving the unit"
