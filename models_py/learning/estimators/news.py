from models_py.learning.estimators import scores

LABEL = "NEWS"
DESCRIPTION = f"National Early Warning Score. {scores.HOW}"
SCORE = "news"

build = scores.build
