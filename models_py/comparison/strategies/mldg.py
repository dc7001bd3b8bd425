from models_py.comparison.strategies import leave_one_out
from models_py.learning.robust.method import Method

LABEL = "MLDG"
DESCRIPTION = "Leave one out, asking that a network's step on some sites also help at another."
METHOD = Method("mldg", weight=0.1, searched=(0.001, 0.01, 0.1, 1.0))

training_sets = leave_one_out.training_sets
learn = METHOD.learn
