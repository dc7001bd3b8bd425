from models_py.comparison.strategies import pooled
from models_py.federation.strategy import Federation

LABEL = "Federated (FedProx)"
DESCRIPTION = "As federated, with each site's network pulled towards the shared one as it trains."
FEDERATION = Federation("fedprox")

training_sets = pooled.training_sets
learn = FEDERATION.learn
