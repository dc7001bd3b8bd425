from models_py.comparison.strategies import leave_one_out
from models_py.learning.robust.method import Method

LABEL = "Fishr"
DESCRIPTION = (
    "Leave one out, penalising a network whose gradients vary more at one site than another."
)
METHOD = Method("fishr", weight=1000.0, searched=(10.0, 100.0, 1000.0, 10_000.0))

training_sets = leave_one_out.training_sets
learn = METHOD.learn
