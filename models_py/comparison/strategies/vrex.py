from models_py.comparison.strategies import leave_one_out
from models_py.learning.robust.method import Method

LABEL = "VREx"
DESCRIPTION = "Leave one out, penalising a network whose loss differs between sites."
METHOD = Method("vrex", weight=10.0, searched=(0.1, 1.0, 10.0, 100.0))

training_sets = leave_one_out.training_sets
learn = METHOD.learn
