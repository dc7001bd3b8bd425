from models_py.comparison.strategies import leave_one_out
from models_py.learning.robust.method import Method

LABEL = "GroupDRO"
DESCRIPTION = "Leave one out, with more weight on the training sites that are predicted worst."
METHOD = Method("group_dro", weight=0.01, searched=(0.001, 0.01, 0.1), reweights=True)

training_sets = leave_one_out.training_sets
learn = METHOD.learn
