from models_py.base.extras import require_modules
from models_py.learning.sequences import estimator

LABEL = "GRU"
DESCRIPTION = f"Gated recurrent network. {estimator.TRAINED}"
SETTINGS = estimator.SETTINGS
GRID = estimator.GRID
READS_SEQUENCES = True


def build(seed: int) -> estimator.SequenceModel:
    require_modules("gru", "torch")
    return estimator.SequenceModel("gru", seed)
