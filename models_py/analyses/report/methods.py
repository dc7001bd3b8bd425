"""The run's methods, and the TRIPOD+AI checklist."""

from collections.abc import Mapping

from models_py.analyses.report.blocks import Section
from models_py.comparison.result import Result


def methods_sections(
    result: Result, record: dict, others: Mapping[str, Section]
) -> dict[str, Section]:
    """`record` is the content of run.json, and `others` are the sections that the page shows."""
    return {}
