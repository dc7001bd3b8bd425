"""The networks over hourly sequences."""

from functools import partial

from models_py.base.extras import require_modules
from models_py.learning.models import ModelSpec
from models_py.learning.sequences.estimator import GRID, SETTINGS, TRAINED, SequenceModel


def _build(encoder: str, seed: int) -> SequenceModel:
    require_modules(encoder, "torch")
    return SequenceModel(encoder, seed)


def _network(encoder: str, label: str, full_name: str) -> ModelSpec:
    return ModelSpec(
        label=label,
        description=f"{full_name}. {TRAINED}",
        build=partial(_build, encoder),
        settings=SETTINGS,
        grid=GRID,
        reads_sequences=True,
        reads_features=False,
    )


GRU = _network("gru", "GRU", "Gated recurrent network")
LSTM = _network("lstm", "LSTM", "Long short-term memory network")
TCN = _network("tcn", "TCN", "Causal temporal convolutional network")
TRANSFORMER = _network("transformer", "Transformer", "Transformer with causal attention")
