"""The fixed rules of a comparison."""

# Both count patients, with the outcome and without it, so one long stay cannot meet them alone.
FEWEST_TO_SCORE = 5
FEWEST_FOR_PRECISION = 100

RESAMPLES = 1000
