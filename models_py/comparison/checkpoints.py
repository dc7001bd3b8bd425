"""Finished fits' predictions, kept until the run is written so that an interrupted one resumes."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from models_py.comparison.fits import Fit
from models_py.comparison.job import Predicted


@dataclass(frozen=True)
class Checkpoints:
    """`folder` must be named after all that decides the numbers: settings, data and code."""

    folder: Path

    def load(self, fit: Fit) -> list[Predicted | str] | None:
        try:
            with self._path(fit).open("rb") as file, np.load(file) as saved:
                return [
                    Predicted(saved[f"arr_{index}"], *rest)
                    for index, rest in enumerate(json.loads(saved["rest"].item()))
                ]
        except (OSError, EOFError, ValueError, BadZipFile):  # absent, or cut short by a kill
            return None

    def save(self, fit: Fit, outcomes: Sequence[Predicted | str]) -> None:
        predicted = [outcome for outcome in outcomes if isinstance(outcome, Predicted)]
        if len(predicted) < len(outcomes):  # the cause may have passed by the next attempt
            return
        rest = json.dumps([(float(part.threshold), part.choices) for part in predicted])
        with suppress(OSError):  # a read-only workspace can still be evaluated
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez(self._path(fit), *(part.risk for part in predicted), rest=rest)

    def federation(self, fit: Fit) -> Path:
        """For a federated fit's logs and last round."""
        readable = re.sub(r"[^\w-]+", "-", str(fit), flags=re.ASCII)[:100]
        return self.folder / "federation" / f"{readable}-{self._path(fit).stem[:8]}"

    def logs(self) -> dict[str, str]:
        """The sites' logs, by their path in a run's folder."""
        paths = sorted(self.folder.glob("federation/*/*.jsonl"))
        return {path.relative_to(self.folder).as_posix(): path.read_text("utf-8") for path in paths}

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, fit: Fit) -> Path:
        return self.folder / f"{hashlib.sha256(repr(fit).encode()).hexdigest()}.npz"
