from models_py.comparison.strategies import leave_one_out
from models_py.federation.strategy import Federation

LABEL = "Federated elsewhere"
DESCRIPTION = "Trained by a federation of the other sites, and applied unchanged."
FEDERATION = Federation()

training_sets = leave_one_out.training_sets
learn = FEDERATION.learn
