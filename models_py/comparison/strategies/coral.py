from models_py.comparison.strategies import leave_one_out
from models_py.learning.robust.method import Method

LABEL = "CORAL"
DESCRIPTION = (
    "Leave one out, penalising a network whose states differ between sites in mean or covariance."
)
METHOD = Method("coral", weight=1.0, searched=(0.1, 1.0, 10.0, 100.0))

training_sets = leave_one_out.training_sets
learn = METHOD.learn
