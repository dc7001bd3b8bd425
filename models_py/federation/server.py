"""The server's side of a federation. It never holds a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone

from models_py.base.errors import WardhouseError, argument
from models_py.federation import preparation
from models_py.federation.agreement import agreed, encoder_of, prefixed, trimming_of
from models_py.federation.algorithms import ALGORITHMS
from models_py.federation.messages import Message, digest, load, plain, save
from models_py.federation.site import Participant
from models_py.learning.heads import Head
from models_py.learning.recipe import CAUTION, Fitted, Recipe
from models_py.learning.risk_model import MatrixModel, TabularModel
from models_py.learning.sequences.estimator import LEARNT_NOTHING


class Transport(Protocol):
    @property
    def sites(self) -> Sequence[str]: ...

    def ask(self, step: str, request: Message) -> dict[str, Message]:
        """Each site's reply, by its name. Raises a WardhouseError that names a site that fails."""


@dataclass(frozen=True)
class InProcess:
    members: Sequence[Participant]

    @property
    def sites(self) -> list[str]:
        return sorted(site.name for site in self.members)

    def ask(self, step: str, request: Message) -> dict[str, Message]:
        replies = {}
        for site in self.members:
            try:
                replies[site.name] = site.answer(step, request)
            except Exception as error:
                raise WardhouseError(f"{site.name} failed at step {step}: {error}") from error
        return replies


@dataclass
class Server:
    """What an algorithm works with."""

    transport: Transport
    algorithm: str
    model: Any  # the estimator, not yet fitted
    agreement: Message

    def ask(self, step: str, **request: Any) -> list[Message]:
        """All sites' replies, always in one order so that sums are the same."""
        request = {
            name: plain(value) for name, value in (prefixed(self.agreement) | request).items()
        }
        replies = self.transport.ask(step, request)
        if absent := [site for site in self.transport.sites if site not in replies]:
            raise WardhouseError(
                f"{', '.join(absent)} did not answer step {step}. Training never goes on without "
                "a site. Run the same command again: it resumes from its last round."
            )
        return [replies[site] for site in self.transport.sites]

    def setting(self, name: str, default: Any) -> Any:
        """One of the algorithm's `settings`."""
        return (self.model.tuned or {}).get(name, default)

    def ask_own(self, step: str, **request: Any) -> list[Message]:
        """Asks one of the algorithm's `steps`."""
        return self.ask(f"{self.algorithm}.{step}", **request)


def obstacle(algorithm: str, recipe: Recipe) -> str | None:
    """Why this cannot be trained without pooling rows, if it cannot."""
    settings = recipe.settings
    if algorithm not in ALGORITHMS.names():
        return "it cannot be trained so"
    taken = ALGORITHMS[algorithm].settings
    if fixed := sorted(set(getattr(recipe.estimator, "tuned", None) or ()) - set(taken)):
        return f"a federation cannot set {' or '.join(fixed)}"
    pooling = {
        argument("impute", "knn"): settings.impute == "knn",
        argument("select"): settings.select,
        argument("max_correlation"): settings.max_correlation,
        argument("tune"): settings.tune,
        f"a {argument('threshold')} other than risk=": settings.threshold_rule[0]
        not in ("", "risk"),
    }
    given = [option for option, is_given in pooling.items() if is_given]
    return f"{' and '.join(given)} would need the sites' rows in one place" if given else None


def train(
    transport: Transport, algorithm: str, recipe: Recipe, saved: Path | None = None
) -> Fitted:
    """`saved` is a file that gets the state after each round. A run resumes from it, provided
    that its sites, their sizes and the settings are the same."""
    if reason := obstacle(algorithm, recipe):
        raise WardhouseError(f"No federated {algorithm}: {reason}.")
    settings, method = recipe.settings, ALGORITHMS[algorithm]
    server = Server(transport, algorithm, clone(recipe.estimator), {"seed": settings.seed})
    if settings.max_missing is not None:
        server.agreement["max_missing"] = float(settings.max_missing)
    preparation.agree_on_size(server)
    described = repr((list(transport.sites), algorithm, recipe.estimator, settings.trim))
    run = digest(server.agreement | {"described": described})

    state = load(saved) if saved and saved.exists() else {}
    if state.get("run") == run:
        server.agreement = agreed(state)
    else:
        _prepare(server, settings.trim)
        state = method.start(server)
    while not state.get("is_done"):
        state = method.advance(server, state)
        if saved:
            save(state | prefixed(server.agreement) | {"run": run}, saved)
    return finished(algorithm, recipe.estimator, state | prefixed(server.agreement))


def finished(algorithm: str, estimator: Any, state: Message) -> Fitted:
    """The model that a last state stands for. The state is plain data, so it may travel."""
    agreement = agreed(state)
    model = ALGORITHMS[algorithm].finish(estimator, state)
    if isinstance(model, Head):
        model = MatrixModel.of(encoder_of(agreement), model)
    encoded = [*agreement["numeric"], *agreement["categorical"]]
    return Fitted(
        model=model,
        trimming=trimming_of(agreement),
        columns=[str(name) for name in agreement.get("columns", encoded)],
        shift=float(np.log(agreement["heaviest"][1] / agreement["heaviest"][0])),
        choices={CAUTION: LEARNT_NOTHING} if state.get("is_untrained") else {},
    )


def _prepare(server: Server, trim: float | None) -> None:
    if trim is not None:
        preparation.agree_on_trimming(server, trim)
    if isinstance(model := server.model, TabularModel):
        preparation.agree_on_encoding(server, model.chosen_encoding())
