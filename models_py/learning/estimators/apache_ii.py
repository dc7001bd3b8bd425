from models_py.learning.estimators import scores

LABEL = "APACHE II"
DESCRIPTION = f"Acute Physiology and Chronic Health Evaluation II. {scores.HOW}"
SCORE = "apache_ii"

build = scores.build
