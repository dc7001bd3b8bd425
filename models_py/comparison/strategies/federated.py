from models_py.comparison.strategies import pooled
from models_py.federation.strategy import Federation

LABEL = "Federated"
DESCRIPTION = (
    "Trained on the same sites as pooled, from sums that each site sends in place of rows."
)
FEDERATION = Federation()

training_sets = pooled.training_sets
learn = FEDERATION.learn
