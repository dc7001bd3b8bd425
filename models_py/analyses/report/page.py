"""Fill the report's template."""

from collections.abc import Mapping
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template

from models_py.analyses.report import losses, panels, tables
from models_py.analyses.report.blocks import Section
from models_py.analyses.report.site_summary import criteria, summarise_sites
from models_py.base.privacy import WITHHELD
from models_py.comparison import rules
from models_py.comparison.bootstrap import hospitals_of
from models_py.comparison.cautions import unsampled_models
from models_py.comparison.result import Result
from models_py.comparison.strategies import STRATEGIES


@cache
def template(package: str, name: str) -> Template:
    """A page of that package, which may use the report's parts."""
    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader(f"models_py.{owner}") for owner in (package, "analyses.report")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(f"{name}.html.jinja")


def render_report(
    result: Result, standard: Mapping[str, Section], sections: Mapping[str, Section], record: dict
) -> str:
    """One self-contained page. `record` is the content of run.json."""
    rows, sites = tables.result_rows(result), summarise_sites(result)
    return template("analyses.report", "report").render(
        run=record,
        standard=standard,
        sections=sections,
        has_warehouse=result.task.frame_columns is None,
        is_weighted="sampling_weight" in result.task.rows,
        models=result.models,
        unsampled=unsampled_models(result.task, result.models, result.settings),
        strategies={name: STRATEGIES[name] for name in result.settings.strategies},
        shares_a_model=any(
            planned.test_site in training.sites and len(training.sites) > 1
            for planned in result.plan.comparisons
            for training in planned.training_sets
        ),
        sites=sites,
        cross_fits=result.settings.cross_fits,
        by_hospital=[
            name for name in sites if hospitals_of(result.task.tested_rows(name)) is not None
        ],
        panels=panels.shown(rows),
        rows=rows,
        losses=losses.leading_rows(rows),
        verdict=losses.verdict,
        notable_loss=losses.NOTABLE_LOSS,
        matrix=tables.matrix(rows),
        steps=criteria(result),
        fewest_for_precision=rules.FEWEST_FOR_PRECISION,
        withheld=WITHHELD,
    )
