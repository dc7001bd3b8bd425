"""The HTML report. It is meant to leave the hospital: every count goes through `disclosure`."""
