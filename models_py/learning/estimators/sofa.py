from models_py.learning.estimators import scores

LABEL = "SOFA"
DESCRIPTION = f"Sequential Organ Failure Assessment. {scores.HOW}"
SCORE = "sofa"

build = scores.build
