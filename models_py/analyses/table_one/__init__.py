"""Table 1 in full."""
