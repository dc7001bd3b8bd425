from models_py.base.extras import require_modules
from models_py.learning.sequences import estimator

LABEL = "Transformer"
DESCRIPTION = f"Transformer with causal attention. {estimator.TRAINED}"
SETTINGS = estimator.SETTINGS
GRID = estimator.GRID
READS_SEQUENCES = True


def build(seed: int) -> estimator.SequenceModel:
    require_modules("transformer", "torch")
    return estimator.SequenceModel("transformer", seed)
