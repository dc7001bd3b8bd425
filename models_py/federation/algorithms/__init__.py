"""How each model is trained on sums: under its name, or `<model>_<variant>` for another way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from models_py.base.registry import Registry
from models_py.federation.gate import Reply
from models_py.federation.messages import Message

if TYPE_CHECKING:
    from models_py.federation.server import Server
    from models_py.federation.site import Prepared


@dataclass(frozen=True)
class Algorithm:
    """The server's state is a message, which can be saved after any round."""

    start: Callable[["Server"], Message]
    advance: Callable[["Server", Message], Message]  # one round; the last sets `is_done`
    # From the unfitted estimator and the last state: a Head for a table, else a fitted model.
    finish: Callable[[Any, Message], Any]
    # What sites answer, by name. A site may be new for each request, so whatever it keeps through
    # `site.cached` must follow from the request and its rows.
    steps: Mapping[str, Callable[["Prepared", Message], Reply]]
    settings: Sequence[str] = ()  # those of the model's that it follows; any other is refused


NETWORKS = ("gru", "lstm", "tcn", "transformer")
ALGORITHMS = Registry(
    "federated algorithm",
    Algorithm,
    {
        "federation.algorithms.logistic": ["logistic"],
        "federation.algorithms.ebm": ["ebm"],
        "federation.algorithms.xgboost": ["xgboost"],
        "federation.algorithms.xgboost_bagging": ["xgboost_bagging"],
        "federation.averaging.perceptron": ["mlp", "mlp_fedprox"],
        # Apart from those, as only these need torch.
        "federation.averaging.sequences": [*NETWORKS, *(f"{name}_fedprox" for name in NETWORKS)],
    },
)
