"""Validate a model that a hospital already has.

    scores:   cohort, sources; risks_file, column, equation, formula, inputs, model_file,
              predictors, bundle
    the run:  run, in_memory, coverage, corrected
    before:   size

Each kind of model becomes a column of scores for the cohort's rows. From there on it is an ordinary
evaluation, under the strategy `as_given`.
"""
