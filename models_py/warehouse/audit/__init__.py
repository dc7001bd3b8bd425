"""Checks that a user runs on a built warehouse."""
