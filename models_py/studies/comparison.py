"""Set our results beside a paper's, where a site really is the paper's database."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from models_py.analyses.report.blocks import Table
from models_py.base.privacy import WITHHELD
from models_py.base.quoting import literal
from models_py.studies.findings import Findings, StudyFigure
from models_py.studies.published import (
    NEEDS_NO_TRAINING,
    NOT_PUBLISHED,
    OUTCOME_RATE,
    STAYS,
    Figures,
    Row,
)
from models_py.warehouse.store import Store

# A demo has its database's format and name, so only its size tells it apart. These are about three
# quarters of each release's intensive care stays.
FEWEST_STAYS = {
    "mimic_iv": 55_000,
    "mimic_iii": 45_000,
    "eicu": 150_000,
    "hirid": 25_000,
    "aumc": 17_000,
}


@dataclass(frozen=True)
class SiteStanding:
    name: str
    database: str
    objection: str | None  # why the site does not stand for its database

    def verdict(self) -> str:
        return f"not comparable, {self.objection}" if self.objection else "comparable"


def standings(store: Store, sites: Sequence[str] | None) -> list[SiteStanding]:
    chosen = f"where site in ({', '.join(map(literal, sites))})" if sites else ""
    sizes = store.sql(f"""
        select site, database, is_synthetic, count(*) filter (where setting = 'icu') as stays
        from core.sites left join core.stays using (site) {chosen}
        group by all order by stays desc, site
    """)
    return [
        SiteStanding(
            name=site, database=database, objection=_objection(database, is_synthetic, stays)
        )
        for site, database, is_synthetic, stays in sizes.itertuples(index=False)
    ]


def _objection(database: str, is_synthetic: bool, stays: int) -> str | None:
    if is_synthetic:
        return "synthetic"
    return "a demo or a subset" if stays < FEWEST_STAYS.get(database, 0) else None


@dataclass(frozen=True)
class PaperComparison:
    databases: Mapping[str, str]  # the paper's, with its names for them
    sites: Sequence[SiteStanding]
    runs: Iterable[Findings]

    def genuine(self) -> dict[str, str]:
        """The database of each site that stands for one."""
        return {site.name: site.database for site in self.sites if site.objection is None}

    def site_table(self) -> Table:
        lines = []
        for database, label in self.databases.items():
            here = [
                f"{site.name}: {site.verdict()}" for site in self.sites if site.database == database
            ]
            lines.append((label, "; ".join(here) or f"no site has the database {database}"))
        return Table(
            "The paper's databases", pd.DataFrame(lines, columns=["Database", "Site here"])
        )

    def table(self, figures: Figures, ours: str) -> Table:
        rows = figures.full_rows()
        columns = {"": [row.label for row in rows]}
        for index, tested in enumerate(figures.tested_on):
            label = self.databases[tested]
            columns[f"{label}, published"] = [row.values[index] for row in rows]
            if tested in self.genuine().values():
                columns[f"{label}, {ours}"] = [
                    "" if row.values[index] == NOT_PUBLISHED else self._ours(row, tested)
                    for row in rows
                ]
        return Table(f"{figures.source}: {figures.caption}", pd.DataFrame(columns))

    def _ours(self, row: Row, tested: str) -> str:
        genuine, trained_on = self.genuine(), set()
        if row.metric not in NEEDS_NO_TRAINING:
            trained_on = row.training_databases(tested, list(self.databases))
        if absent := sorted(trained_on - set(genuine.values())):
            return "needs " + ", ".join(self.databases[name] for name in absent)
        # A site's own model is local there, in a row that is external elsewhere.
        is_at_home = row.strategy == "external" and trained_on == {tested}
        strategy = "local" if is_at_home else row.strategy
        for finding in chain(*(run.results for run in self.runs if run.task == row.task)):
            is_alike = (finding.model, finding.metric) == (row.model, row.metric)
            is_trained_alike = not trained_on or (
                strategy in finding.strategies
                and {genuine.get(site) for site in finding.train_sites} == trained_on
            )
            if is_alike and is_trained_alike and genuine.get(finding.test_site) == tested:
                return shown(finding, row.percent)
        return "not run"


def shown(finding: StudyFigure, percent: bool = False) -> str:
    estimate = finding.estimate
    if estimate is None:
        return WITHHELD
    if finding.metric == STAYS:
        return f"about {estimate.value:,.0f}"
    if percent:
        estimate = estimate.per_hundred()
    digits = finding.digits - 2 if percent else finding.digits
    if finding.metric == OUTCOME_RATE:
        return f"{estimate.value:.{digits}f}"
    return estimate.text(digits)
