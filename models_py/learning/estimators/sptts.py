from models_py.learning.estimators import scores

LABEL = "SPTTS"
DESCRIPTION = f"Single-parameter track and trigger system. {scores.HOW}"
SCORE = "sptts"

build = scores.build
