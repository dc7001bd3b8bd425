"""The report's section on why a model from elsewhere loses, at the hospitals where it does."""

from collections.abc import Mapping

from models_py.analyses.bench import Bench
from models_py.analyses.focus import Focus
from models_py.analyses.report.blocks import Section


def cause_sections(bench: Bench, foci: Mapping[str, Focus]) -> dict[str, Section]:
    return {}
