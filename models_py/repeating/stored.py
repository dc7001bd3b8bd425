"""A run as its folder has it, whichever release wrote that."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from models_py.base.errors import WardhouseError, outside_the_command
from models_py.base.files import files_in
from models_py.base.run_folder import RECORD
from models_py.comparison.frame_task import FORMAT
from models_py.evaluation.record import DEFINITION, FINGERPRINTS, VERSIONS
from models_py.evaluation.settings import Settings
from models_py.studies.findings import FINDINGS
from models_py.validation.options import USUAL_MODELS

METRICS = "metrics.csv"
# What every release's record of an evaluation has.
NEEDED = {"task", "models", "strategies", "sites", "seed", "versions"}


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    @cached_property
    def record(self) -> dict[str, Any]:
        record = _parsed(self.folder / RECORD)
        if not record.keys() >= NEEDED:
            raise WardhouseError(
                f"{self.folder} is no run of evaluate, validate or a study. A federation between "
                "hospitals is repeated by starting it again."
            )
        if not (self.folder / METRICS).is_file():
            raise WardhouseError(f"{self.folder} has no {METRICS}, so nothing could be compared.")
        return record

    @cached_property
    def texts(self) -> dict[str, str]:
        """The files of definition/. A run of an earlier release has none."""
        root = self.folder / DEFINITION
        return {name: (root / name).read_text("utf-8", "replace") for name in files_in(root)}

    def kept(self, name: str) -> dict[str, Any]:
        """One of the JSON files of definition/, or else nothing."""
        return _parsed(self.folder / DEFINITION / name) if name in self.texts else {}

    @cached_property
    def fingerprints(self) -> dict[str, Any]:
        return self.kept(FINGERPRINTS)

    @property
    def versions(self) -> dict[str, str]:
        return self.kept(VERSIONS) or self.record["versions"]

    @property
    def is_of_a_frame(self) -> bool:
        return any(site["format"] == FORMAT for site in self.record["sites"])

    @property
    def wholes(self) -> dict[str, str]:
        """For each site that was tested, its name in sites.yml."""
        return {it["name"]: it.get("part_of") or it["name"] for it in self.record["sites"]}

    def settings(self, estimators: Mapping[str, Any], **changes: Any) -> Settings:
        """With the sites that it had, even if there are more by now."""
        record = self.record
        # The first release had neither of these options, and behaved so.
        values: dict[str, Any] = {
            "site_intercepts": False,
            "most_sources": max(len(record["sites"]), 1),
        }
        values |= {it.name: record[it.name] for it in fields(Settings) if it.name in record}
        models: Any = record["models"]
        if chosen := record.get("model_settings"):
            models = {name: chosen.get(name, {}) for name in models}
        values |= {
            # A validation that had no use for its usual model leaves it out again.
            "models": models if models or estimators else USUAL_MODELS,
            "estimators": estimators,
            "given": {},
            "sites": record.get("chosen_sites") or list(dict.fromkeys(self.wholes.values())),
            "features": record.get("chosen_features"),
            "training_rows": record.get("chosen_training_rows", record.get("training_rows")),
        }
        try:
            with outside_the_command():
                return Settings(**values | changes)
        except WardhouseError as error:
            raise WardhouseError(f"The settings in {self.folder / RECORD}: {error}") from None


def runs_in(folder: Path) -> list[StoredRun]:
    """The folder's own run, or else those of a study, which are in folders within it."""
    if (folder / RECORD).is_file():
        return [StoredRun(folder)]
    if runs := [StoredRun(file.parent) for file in sorted(folder.glob(f"*/{FINDINGS}"))]:
        return runs
    raise WardhouseError(
        f"There is no {RECORD} in {folder}. Name the folder of a run of evaluate or validate, or "
        "that of a study."
    )


def _parsed(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise WardhouseError(f"Cannot read {path}: {error}") from None
    if not isinstance(content, dict):
        raise WardhouseError(f"{path} is not as a run wrote it.")
    return content
