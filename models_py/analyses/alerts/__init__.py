"""What each threshold would mean on a ward, and the events caught against the alerts raised."""
