"""How far federated logistic coefficients lie from the pooled ones, with each fold kept out.

python benchmarks/federated_logistic.py later_sepsis_2019
"""

import argparse

import numpy as np

from models_py import Store
from models_py.analyses.effects.terms import input_labels
from models_py.comparison.loading import load_task
from models_py.comparison.models import build_models
from models_py.evaluation.settings import Settings
from models_py.federation.strategy import Federation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    settings = Settings(parser.parse_args().task, ["logistic"])
    task, model = load_task(Store(), settings), build_models(settings)["logistic"]
    for fold in (None, *range(settings.folds)):
        rows = model.rows(task)[np.flatnonzero(task.splits[0].fold != fold)]
        pooled = model.recipe.fit(rows).model
        federated = Federation().learn(model.recipe, rows, "logistic").model
        apart = np.abs(pooled.classifier_.coef_[0] - federated.classifier_.weights)
        print(f"without fold {fold}: {apart.max():.1e}, {input_labels(pooled)[apart.argmax()]}")


if __name__ == "__main__":
    main()
