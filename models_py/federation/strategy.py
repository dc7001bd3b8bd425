"""Federation as a strategy of `evaluate`: every site is a Participant, all in one process."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np

from models_py.comparison.strategies import StrategySpec, TrainingSets
from models_py.comparison.strategies.plain import all_others, itself_and_all_others
from models_py.federation.gate import Gate
from models_py.federation.server import InProcess, obstacle, train
from models_py.federation.site import Participant
from models_py.learning.recipe import Fitted, Recipe
from models_py.learning.rows import Rows


@dataclass(frozen=True)
class Federation:
    variant: str | None = None

    def algorithm(self, model: str) -> str:
        return f"{model}_{self.variant}" if self.variant else model

    def obstacle(self, model: str, recipe: Recipe) -> str | None:
        return obstacle(self.algorithm(model), recipe)

    def learn(self, recipe: Recipe, rows: Rows, model: str, folder: Path | None = None) -> Fitted:
        """`folder` gets each site's log, and the server's state."""
        sites = [
            Participant(
                str(name),
                rows[np.asarray(positions)],
                Gate(folder and folder / f"{quote(str(name), '')}.jsonl"),
                getattr(recipe.estimator, "sequences", None),
            )
            for name, positions in rows.facts.groupby("site").indices.items()
        ]
        return train(
            InProcess(sites), self.algorithm(model), recipe, folder and folder / "state.npz"
        )


def _federated(
    label: str, description: str, training_sets: TrainingSets, variant: str | None = None
) -> StrategySpec:
    federation = Federation(variant)
    return StrategySpec(
        label, training_sets, description, learn=federation.learn, federation=federation
    )


FEDERATED = _federated(
    label="Federated",
    description=(
        "Trained on the same sites as pooled, from sums that each site sends in place of rows."
    ),
    training_sets=itself_and_all_others,
)
FEDERATED_LEAVE_ONE_OUT = _federated(
    label="Federated elsewhere",
    description="Trained by a federation of the other sites, and applied unchanged.",
    training_sets=all_others,
)
FEDERATED_FEDPROX = _federated(
    label="Federated (FedProx)",
    description="As federated, with each site's network pulled towards the shared one as it "
    "trains.",
    training_sets=itself_and_all_others,
    variant="fedprox",
)
FEDERATED_BAGGING = _federated(
    label="Federated by bagging",
    description="A baseline for XGBoost: in each of 100 rounds, every site adds two trees of "
    "its own.",
    training_sets=itself_and_all_others,
    variant="bagging",
)
FEDERATED_BAGGING_LEAVE_ONE_OUT = _federated(
    label="Federated by bagging elsewhere",
    description="As federated by bagging, among the other sites, and applied unchanged.",
    training_sets=all_others,
    variant="bagging",
)
