from models_py.base.extras import require_modules
from models_py.learning.sequences import estimator

LABEL = "TCN"
DESCRIPTION = f"Causal temporal convolutional network. {estimator.TRAINED}"
SETTINGS = estimator.SETTINGS
GRID = estimator.GRID
READS_SEQUENCES = True


def build(seed: int) -> estimator.SequenceModel:
    require_modules("tcn", "torch")
    return estimator.SequenceModel("tcn", seed)
