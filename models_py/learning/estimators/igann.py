from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from models_py.base.extras import require_modules
from models_py.learning.estimators.setting_types import Count, Positive, Share
from models_py.learning.heads import AdditiveUnits, UnitCurve
from models_py.learning.models import ModelSpec
from models_py.learning.risk_model import LOG_ODDS_VARIANCE, TabularModel, validation_parts

SETTINGS = {"boost_rate": Share, "elm_scale": Positive, "n_estimators": Count}
GRID = {"boost_rate": [0.025, 0.1], "elm_scale": [1, 2, 5], "n_estimators": [1000, 2000, 5000]}

# A round solves for all hidden units at once, at a cost that grows with their number cubed.
HIDDEN_UNITS_IN_ALL = 600
PATIENCE_ROUNDS = 10


class AdditiveNetwork(TabularModel):
    """Drives the library's boosting loop directly. Only this file knows its insides.

    Its `fit` shows the validation rows to the linear start, orders columns differently in each
    process, keeps the training rows, and fails on current NumPy.
    """

    def _fit_classifier(
        self, matrix: np.ndarray, label: np.ndarray, patient: np.ndarray
    ) -> AdditiveUnits:
        import torch
        from igann import IGANN

        torch.set_num_threads(1)
        held = validation_parts(label, patient, self.random_state) == 0
        linear = LogisticRegression(C=LOG_ODDS_VARIANCE / matrix.shape[1], max_iter=1000)
        linear.fit(matrix[~held], label[~held])
        # The library wants flags last, and gives them no curve.
        is_flag = np.isin(matrix, (0, 1)).all(axis=0)
        order = np.argsort(is_flag, kind="stable")
        units = int(np.clip(HIDDEN_UNITS_IN_ALL // max((~is_flag).sum(), 1), 3, 10))
        network = IGANN(**self._settings(n_hid=units, early_stopping=PATIENCE_ROUNDS))
        network._reset_state()
        network.n_categorical_cols = int(is_flag.sum())
        network.criterion = lambda odds, sign: torch.nn.functional.softplus(-sign * odds).mean()
        columns = (matrix[:, order], 2.0 * label - 1, linear.decision_function(matrix))
        learning, validation = (
            [torch.tensor(column[rows], dtype=torch.float32) for column in columns]
            for rows in (~held, held)
        )
        _, sign, odds = validation
        network._run_optimization(*learning, *validation, network.criterion(odds, sign))
        return _head(linear, network, order)


def _head(linear: LogisticRegression, network: Any, order: np.ndarray) -> AdditiveUnits:
    """All rounds' hidden units, gathered by input. The network has the inputs in this `order`."""
    slopes = linear.coef_[0].astype(float)
    scales: list[list[float]] = [[] for _ in slopes]
    weights: list[list[float]] = [[] for _ in slopes]
    for regressor in network.regressors:
        hidden, curved = regressor.hidden_mat.numpy(), regressor.n_numerical_cols
        outputs = network.boost_rate * regressor.output_model.coef_.numpy()
        for place, column in enumerate(order[:curved]):
            units = slice(place * regressor.n_hid, (place + 1) * regressor.n_hid)
            scales[column] += hidden[place, units].tolist()
            weights[column] += outputs[units].tolist()
        slopes[order[curved:]] += outputs[curved * regressor.n_hid :]
    terms = [
        UnitCurve(slope=slope, scales=scales[column], weights=weights[column])
        for column, slope in enumerate(slopes)
    ]
    return AdditiveUnits(intercept=linear.intercept_[0], terms=terms)


def build(seed: int) -> AdditiveNetwork:
    require_modules("igann", "igann", "torch")
    return AdditiveNetwork(random_state=seed)


IGANN = ModelSpec(
    label="IGANN",
    description=(
        "Interpretable generalised additive neural network: logistic regression, then boosted "
        "small networks of one feature each, stopped early on a fifth of the training patients."
    ),
    build=build,
    settings=SETTINGS,
    grid=GRID,
)
