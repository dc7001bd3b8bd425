"""The coefficients of a run's regression models."""

from collections.abc import Mapping

from models_py.analyses.bench import Bench
from models_py.analyses.focus import Focus
from models_py.analyses.report.blocks import Section


def coefficient_sections(bench: Bench, foci: Mapping[str, Focus]) -> dict[str, Section]:
    return {}
