from models_py.base.extras import require_modules
from models_py.learning.sequences import estimator

LABEL = "LSTM"
DESCRIPTION = f"Long short-term memory network. {estimator.TRAINED}"
SETTINGS = estimator.SETTINGS
GRID = estimator.GRID
READS_SEQUENCES = True


def build(seed: int) -> estimator.SequenceModel:
    require_modules("lstm", "torch")
    return estimator.SequenceModel("lstm", seed)
