"""The built-in models. Each takes the features as they are in the warehouse, so all preprocessing
is fitted on training rows.

If a `fit` takes `groups`, it gets each row's patient; if `follow_up`, the time to the event and
whether that was censored. A model's settings and its grid's values reach it as `tuned`.
"""
