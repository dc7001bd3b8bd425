from models_py.comparison.strategies import pooled
from models_py.federation.strategy import Federation

LABEL = "Federated by bagging"
DESCRIPTION = "A baseline for XGBoost: in each of 100 rounds, every site adds two trees of its own."
FEDERATION = Federation("bagging")

training_sets = pooled.training_sets
learn = FEDERATION.learn
