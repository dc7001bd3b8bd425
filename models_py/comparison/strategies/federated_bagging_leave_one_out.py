from models_py.comparison.strategies import federated_bagging, leave_one_out

LABEL = "Federated by bagging elsewhere"
DESCRIPTION = "As federated by bagging, among the other sites, and applied unchanged."
FEDERATION = federated_bagging.FEDERATION

training_sets = leave_one_out.training_sets
learn = FEDERATION.learn
