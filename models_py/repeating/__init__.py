"""Repeat a run from its folder, and say what differs."""
