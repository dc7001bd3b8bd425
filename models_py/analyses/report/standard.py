"""The sections that every report has, whatever analyses ran."""

from models_py.analyses.report.blocks import Section
from models_py.analyses.report.curve_figures import curve_sections
from models_py.analyses.report.flow import flow_charts
from models_py.analyses.report.quality import quality_section
from models_py.analyses.report.ranks import rank_sections
from models_py.analyses.report.site_summary import criteria, summarise_sites
from models_py.analyses.report.table_one import compact_table
from models_py.comparison.result import Result
from models_py.warehouse.store import Store


def standard_sections(result: Result, store: Store) -> dict[str, Section]:
    flow = flow_charts(summarise_sites(result), criteria(result))
    return {
        **curve_sections(result),
        **rank_sections(result),
        "cohort": Section("Who was studied", flow),
        **compact_table(result),
        "quality": quality_section(result, store),
    }
