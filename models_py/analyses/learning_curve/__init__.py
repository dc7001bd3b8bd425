"""Learning curves: which patients each model learns from, how it scores, and where curves cross."""
