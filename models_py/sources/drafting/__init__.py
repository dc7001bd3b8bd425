"""Draft a mapping file from a folder of hospital exports."""
