"""The decision curves of every report, for a caller who wants them among the analyses."""

from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.curve_figures import DECISION_CURVES, decision_section
from models_py.analyses.report.curve_tables import CurveTables
from models_py.analyses.report.curves import drawn_keys


def run(bench: Bench) -> Section:
    if not bench.result.scored:
        raise NotApplicable("no result was scored.")
    return decision_section(bench.result, CurveTables.of(bench.result, drawn_keys(bench.result)))


DECISION_CURVE = AnalysisSpec(label=DECISION_CURVES, run=run, withholds=True)
