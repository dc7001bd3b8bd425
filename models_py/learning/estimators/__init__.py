"""One file per model. Each has a `LABEL`, a `DESCRIPTION` and `build(seed)`.

`build` returns a scikit-learn classifier that takes the features as they are in the warehouse, so
all preprocessing is fitted on training rows. If its `fit` takes `groups`, it gets each row's
patient; if `follow_up`, the time to the event and whether that was censored.

A file may also have `SETTINGS`, the types of what a user may set, and a `GRID` for `--tune`: the
values of both reach the classifier as `tuned`. A `SCORE` is the clinical score that is its input.
With `READS_SEQUENCES`, `build` returns a `SequenceModel`.
"""
