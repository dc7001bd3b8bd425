from models_py.learning.estimators import scores

LABEL = "MEWS"
DESCRIPTION = f"Modified Early Warning Score. {scores.HOW}"
SCORE = "mews"

build = scores.build
