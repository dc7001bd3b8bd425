"""What a study's page may say of a run. It is kept in the run's folder, and marks it finished."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from models_py.analyses.report.site_summary import summarise_sites
from models_py.analyses.report.tables import Estimate, result_rows
from models_py.base.files import write_text
from models_py.base.privacy import is_small
from models_py.comparison.result import Result
from models_py.learning.rows import sampling_weights
from models_py.studies.published import OUTCOME_RATE, STAYS

FINDINGS = "findings.json"
RANKING = ("auroc", "points_auroc", "generalisability_loss", "loss_from_source", "comparative_loss")
# With a site's totals, these give the number of events; and these, of true and false alerts.
FOLLOWS_EVENT_RATE = ("auprc", "brier", "calibration_error")
FOLLOWS_ALERTS = ("sensitivity", "specificity", "ppv", "npv", "f1")


class _Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")  # an interval can be undefined


class Finding(_Record):
    test_site: str
    metric: str
    estimate: Estimate | None  # None if withheld
    model: str | None = None
    strategies: list[str] = []
    train_sites: tuple[str, ...] = ()
    is_within_folds: bool = False  # the report's headline, where the split moves the plain AUROC


class Findings(_Record):
    task: str
    key: str = ""  # of the settings, data and code
    results: list[Finding] = []
    synthetic: list[str] = []
    imprecise: list[str] = []
    notes: list[str] = []

    @classmethod
    def of(cls, result: Result, key: str) -> Self:
        sites = summarise_sites(result)
        hidden = {name for name, site in sites.items() if site.hides_event_rate}
        results = list(_results(result, hidden))
        return cls(
            task=result.settings.task,
            key=key,
            results=results and results + list(_cohorts(result, hidden)),
            synthetic=[name for name, each in sites.items() if each.site.is_synthetic],
            imprecise=[name for name, each in sites.items() if each.is_imprecise],
            notes=[*result.cautions, *result.left_out],
        )

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            return cls.model_validate_json((folder / FINDINGS).read_bytes())
        except (OSError, ValidationError):
            return None

    def save(self, folder: Path) -> None:
        write_text(folder / FINDINGS, self.model_dump_json())


def _results(result: Result, hidden: set[str]) -> Iterator[Finding]:
    for row in result_rows(result):
        for (model, metric), estimate in row.estimates.items():
            if metric not in (*RANKING, *FOLLOWS_EVENT_RATE, *FOLLOWS_ALERTS):
                continue
            is_withheld = metric not in RANKING and row.test_site in hidden
            is_withheld |= metric in FOLLOWS_ALERTS and model in row.hides_alerts
            headline = row.headline(model) if metric == "auroc" else estimate
            yield Finding(
                test_site=row.test_site,
                metric=metric,
                estimate=None if is_withheld else headline,
                model=model,
                strategies=row.strategies,
                train_sites=row.train_sites,
                is_within_folds=metric == "auroc" and row.has_fold_effect(model),
            )


def _cohorts(result: Result, hidden: set[str]) -> Iterator[Finding]:
    """The number of stays is rounded, since the report may withhold it beside another count."""
    for site, rows in result.task.rows.groupby("site"):
        stays = rows.assign(weight=sampling_weights(rows)).groupby("stay_id")
        had_outcome, weight = stays["label"].max(), stays["weight"].min()
        patients = rows.groupby("label")["patient"].nunique()
        is_withheld = site in hidden or len(had_outcome) < 1000 or patients.map(is_small).any()
        rate = (had_outcome * weight).sum() / weight.sum()
        values = {STAYS: round(len(had_outcome), -2), OUTCOME_RATE: round(rate, 3)}
        for metric, value in values.items():
            estimate = None if is_withheld else Estimate(value, value, value)
            yield Finding(test_site=str(site), metric=metric, estimate=estimate)
