"""Put the report's sections in a reader's order, and fill its template."""

import re
from collections.abc import Mapping
from functools import cache, partial
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from models_py.analyses.report.blocks import Notice, Section, with_table_names
from models_py.analyses.report.opening import Opening
from models_py.analyses.report.table_layout import cut_long_words, lay_out
from models_py.base.privacy import is_withholding
from models_py.comparison.result import Result

RANGE = re.compile(r"\d[\d.,]{0,12}\N{EN DASH}\d[\d.,]{0,12}")
FIRST_SCREEN = ("answer", "overview")
BEFORE_THE_ANALYSES = (
    *FIRST_SCREEN,
    *("performance", "causes", "hospitals", "site_robust", "alerts", "over_time", "fairness"),
    *("corrected", "cohort", "coverage", "patients", "missing"),
)
APPENDIX = (
    *("matrix", "losses", "summary", "case_mix", "ranks", "curves", "calibration"),
    *("decision_curve", "results", "coefficients", "quality", "checklist"),
)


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
    environment.globals |= {"lay_out": lay_out, "is_withholding": is_withholding}
    environment.tests["notice"] = lambda block: isinstance(block, Notice)
    environment.filters["as_data"] = partial(quote, safe=" =:/,;()")
    environment.filters |= {"unbroken": _unbroken, "breakable": _breakable}
    return environment.get_template(f"{name}.html.jinja")


def _unbroken(text: str) -> Markup:
    """A browser would break a range of numbers at its dash."""
    return Markup(RANGE.sub(r'<span class="range">\g<0></span>', str(escape(text))))


def _breakable(text: str) -> Markup:
    """For a cell, which a long name would otherwise widen beyond the page."""
    return Markup("<wbr>").join(map(_unbroken, cut_long_words(text)))


def in_page_order(sections: Mapping[str, Section]) -> dict[str, Section]:
    """Those that have something to show, with every table named."""
    analyses = [
        name for name in sections if name not in (*BEFORE_THE_ANALYSES, "methods", *APPENDIX)
    ]
    return {
        name: with_table_names(sections[name], name)
        for name in (*BEFORE_THE_ANALYSES, *analyses, "methods", *APPENDIX)
        if name in sections and sections[name].blocks
    }


def render_report(result: Result, page: Mapping[str, Section], created: str) -> str:
    """One self-contained file."""
    asked_for = [name for name in page if name in result.settings.analyses]
    appendix = [name for name in page if name in APPENDIX and name not in asked_for]
    return template("analyses.report", "report").render(
        opening=Opening.of(result),
        kind="validation" if result.settings.given else "evaluation",
        date=created[:10],
        first={name: page[name] for name in page if name in FIRST_SCREEN},
        main={name: page[name] for name in page if name not in (*FIRST_SCREEN, *appendix)},
        appendix={name: page[name] for name in appendix},
    )
