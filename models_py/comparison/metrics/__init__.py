"""One file per metric, or family of them. Each has `prepare(rows) -> {name: Measure}`.

`prepare` does what every resample shares, such as sorting, and returns nothing where its metrics
do not apply. A measure takes patients' weights, a column per resample, and gives a value for each.
"""
