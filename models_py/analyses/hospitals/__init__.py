"""Many small hospitals, most of which have too few events to be scored alone."""
