from models_py.learning.estimators import scores

LABEL = "SWIFT"
DESCRIPTION = f"Stability and Workload Index for Transfer. {scores.HOW}"
SCORE = "swift"

build = scores.build
