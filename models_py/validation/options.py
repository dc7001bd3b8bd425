"""How the given models are read."""

from dataclasses import dataclass

from models_py.comparison.given import AS_GIVEN

USUAL_MODELS = ("logistic",)  # to weigh against the given ones
USUAL_STRATEGIES = (AS_GIVEN, "recalibrated", "local")


@dataclass(frozen=True)
class ReadingOptions:
    """Each field is the command's option of that name."""

    allow_missing: bool = False
    disjoint: bool = False
    skip_unknown_stays: bool = False
    score_hours: float | None = None
