"""Whether a model, or what it reads, changes over the months."""
