"""One file per strategy: which sites' rows a model may learn from, given where it is tested.

Each has a `LABEL`, a `DESCRIPTION` and `training_sets(test_site, sites) -> list[list[Site]]`.
By default one model is fitted on each set and applied unchanged. A file may change that with:

- `learn(recipe, rows)`: what to take from the set's rows, in place of a fitted model.
- `adapt(learnt, recipe, local_rows) -> Predictor`: how the test site's training rows change it.
- `AVERAGES_SITES = True`: one model per site of the set, and the mean of their risks.
- `FEDERATION`: its sites send only sums (see `federation/`), which suits some models and options.
- `METHOD`: a site-robust way to train (see `robust/`), which needs two sites and suits some models.

Whatever the strategy, it is never handed a patient that it is tested on.
"""
