"""The sections that every report has, whatever analyses ran."""

from models_py.analyses.report.across_sites import across_sections
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.case_mix import case_mix_sections
from models_py.analyses.report.curve_figures import curve_sections
from models_py.analyses.report.curve_tables import CurveTables
from models_py.analyses.report.flow import flow_charts
from models_py.analyses.report.ranks import rank_sections
from models_py.analyses.report.site_summary import criteria, summarise_sites
from models_py.analyses.report.table_one import compact_table
from models_py.comparison.result import Result


def standard_sections(result: Result, curves: CurveTables) -> dict[str, Section]:
    flow = flow_charts(summarise_sites(result), criteria(result))
    cohort = {"cohort": Section("Who was studied", flow)}
    across = across_sections(result) | case_mix_sections(result) | rank_sections(result)
    return curve_sections(result, curves) | across | cohort | compact_table(result)
