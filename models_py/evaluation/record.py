"""What a run's folder keeps, so that it can be repeated."""

import json
from dataclasses import asdict
from datetime import datetime

from models_py.comparison.cautions import most_training_rows
from models_py.comparison.provenance import versions
from models_py.comparison.result import Result
from models_py.comparison.rules import RESAMPLES
from models_py.warehouse.store import Store


def definition_files(result: Result, store: Store | None) -> dict[str, str]:
    """Texts by their path, which starts with definition/."""
    return {}


def run_record(result: Result, fingerprint: str) -> dict:
    """What is needed to repeat the run. It holds no count, so it can travel with the report."""
    return {
        "created": datetime.now().astimezone().isoformat(timespec="seconds"),
        **result.settings.record(),
        "chosen_features": result.settings.features,
        "training_rows": most_training_rows(result.task, result.settings),
        "resamples": RESAMPLES,
        "sites": [
            {key: value for key, value in asdict(site).items() if key != "cohort_rows"}
            for site in result.task.sites
        ],
        "features": list(result.task.is_recorded.columns),
        "fingerprints": json.loads(result.task.builds.to_json(orient="records")),
        "variables": result.task.variables,
        "definitions": result.task.definitions,
        "data_sha256": fingerprint,
        "label_definitions": result.task.label_definitions,
        "left_out": result.left_out,
        "cautions": result.cautions,
        "choices": result.choices,
        "versions": versions(),
    }
