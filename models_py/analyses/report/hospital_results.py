"""Which of a hospital's results its part of the report sets side by side, and what they say."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from threadpoolctl import threadpool_limits

from models_py.analyses.answer.advised import corrected_key, with_advised
from models_py.analyses.focus import Focus, largest_training_first
from models_py.analyses.report.curves import gives_risks, sources
from models_py.analyses.report.drawing import COLOURS, as_percent
from models_py.analyses.report.pooled import AUROC, ShownMetric, metrics_of_risks
from models_py.analyses.report.tables import Estimate
from models_py.analyses.report.training import training_label
from models_py.base.privacy import withholding
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result


@dataclass(frozen=True)
class HospitalResults:
    result: Result
    focus: Focus
    keys: list[Key]  # the leading one first

    @classmethod
    def of(cls, result: Result, focus: Focus) -> "HospitalResults":
        """One kind of model from every source, so that only the training differs between them."""
        at_site = largest_training_first(result, focus.site)
        alike = [
            key
            for key in at_site
            if key.model == focus.lead.model or result.models[key.model].given
        ]
        local = next((key for key in alike + at_site if key.strategy == "local"), None)
        distinct: dict[tuple, Key] = {}
        for key in (corrected_key(focus), focus.lead, focus.away, local, *alike):
            if key and key in at_site:
                is_plain = result.plan.comparison_of(key).is_plain
                distinct.setdefault((key.model, key.train_sites, is_plain or key.strategy), key)
        return cls(result, focus, list(distinct.values()))

    @property
    def lead(self) -> Key:
        return self.keys[0]

    @property
    def awaits_correction(self) -> bool:
        """Whether the advised correction failed, so that the model is shown as it came."""
        return corrected_key(self.focus) not in (None, self.lead)

    @property
    def drawn(self) -> list[Key]:
        return [key for key in self.keys if gives_risks(self.result, key)][: len(COLOURS)]

    def origin(self, key: Key) -> str:
        label = training_label(self.result, key.strategy, sources(self.result, key), key.test_site)
        return f"trained at {label}" if key.train_sites else label

    def name(self, key: Key) -> str:
        return f"{self.result.models[key.model].label}, {self.origin(key)}"

    @cached_property
    def metrics(self) -> list[ShownMetric]:
        return [AUROC, *metrics_of_risks(self.result, self.focus.site)]

    def findings(self) -> list[str]:
        """On the leading model's discrimination, calibration and usefulness."""
        return list(filter(None, (*self.in_brief(self.lead), self._spread(), self._usefulness())))

    def in_brief(self, key: Key) -> list[str]:
        return list(filter(None, (self._discrimination(key), self._level(key))))

    def _estimate(self, name: str, key: Key) -> Estimate | None:
        metrics = (metric for metric in self.metrics if metric.name.startswith(name))
        return next((metric.estimate(self.result, key) for metric in metrics), None)

    def _discrimination(self, key: Key) -> str:
        if not (auroc := self._estimate("auroc", key)):
            return ""
        chance = ", which may be no better than chance" if auroc.low <= 0.5 <= auroc.high else ""
        return (
            f"Its AUROC is {auroc.text(2)}{', worse than chance' if auroc.high < 0.5 else chance}."
        )

    def _level(self, key: Key) -> str:
        if not (ratio := self._estimate("observed_expected", key)):
            return ""
        counted = ratio.per_hundred().text(0)
        verdict = ""
        if ratio.high < 1 or ratio.low > 1:
            verdict = f", so its risks are too {'high' if ratio.high < 1 else 'low'}"
        return f"For every 100 outcomes that it predicts, {counted} occur{verdict}."

    def _spread(self) -> str:
        slope = self._estimate("calibration_slope", self.lead)
        if not slope or not (slope.high < 1 or slope.low > 1):
            return ""
        verdict = f"Its risks are too {'extreme' if slope.high < 1 else 'close together'}"
        if self.focus.option in ("adopt", "correct_intercept"):
            return f"{verdict}, but correcting that is not expected to gain enough to matter."
        return f"{verdict}."

    def _usefulness(self) -> str:
        risk = self.metrics[-1].decision_risk
        if not (risk and (benefit := self._estimate("net_benefit", self.lead))):
            return ""
        treat_all = self.result.scored[self.lead].estimates[f"net_benefit_treat_all_{risk:g}"][0]
        return (
            f"Acting from a risk of {as_percent(risk)} has a net benefit of {benefit.value:z.3f}, "
            f"against {max(treat_all, 0):.3f} without a model."
        )


@dataclass(frozen=True)
class SideBySide:
    """Every hospital's results, worked out when they are first wanted."""

    asked_for: Result
    foci: Mapping[str, Focus]

    @cached_property
    def result(self) -> Result:
        """With the corrected models that are advised."""
        with withholding(True), threadpool_limits(1):  # so that every copy has the same numbers
            return with_advised(self.asked_for, self.foci.values())

    @cached_property
    def hospitals(self) -> list[HospitalResults]:
        return [HospitalResults.of(self.result, focus) for focus in self.foci.values()]
