"""Each cause once, however many hospitals it harms, with every site's figure and the odd site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from models_py.analyses.causes.diagnosis import Diagnosis
from models_py.analyses.causes.differences import Difference, Kind, on_other_scales
from models_py.analyses.causes.traveller import Traveller
from models_py.analyses.effects.disagreement import heterogeneity
from models_py.analyses.effects.odd_site import FEWEST_SITES, Figure, odd_site
from models_py.analyses.effects.regression import RegressionSample
from models_py.analyses.effects.slopes import as_columns
from models_py.base.privacy import count_patients, may_count, may_describe, may_split, withholding
from models_py.comparison.task import Task
from models_py.learning.rows import Rows

# These are facts of one hospital and its model, with no figure to compare between sites.
OF_ONE_HOSPITAL = (Kind.MISJUDGED, Kind.CASE_MIX, Kind.SIZE)
# A model that learnt from such an input sees its effect and its values amiss everywhere else.
EXPLAINS_OTHERS = (Kind.SCALE, Kind.CODING, Kind.MISSING)

Finding = tuple[Diagnosis, Difference]


@dataclass(frozen=True)
class Cause:
    difference: Difference
    findings: list[Finding]
    figures: dict[str, Figure]  # by site: a mean, a share, a slope or a level of log-odds
    level: str = ""  # of a category, that the figures are of
    odd: str | None = None

    @property
    def traveller(self) -> Traveller:
        """Any of them, since those that share a cause also share each site's rows."""
        return self.harmed[0].traveller

    @property
    def task(self) -> Task:
        return self.traveller.bench.result.task

    @property
    def harmed(self) -> list[Diagnosis]:
        return [diagnosis for diagnosis, _ in self.findings]

    def stands_for(self, diagnosis: Diagnosis, difference: Difference) -> bool:
        return any(at is diagnosis and found == difference for at, found in self.findings)


def named_causes(diagnoses: Sequence[Diagnosis]) -> list[Cause]:
    return _gathered([(it, difference) for it in diagnoses for difference in it.causes])


def other_differences(diagnoses: Sequence[Diagnosis]) -> list[Cause]:
    """In the inputs that are no hospital's cause."""
    named = {difference.concept for it in diagnoses for difference in it.causes}
    found = [(it, difference) for it in diagnoses for difference in it.differences]
    return _gathered([pair for pair in found if pair[1].concept not in named])


def _gathered(found: Sequence[Finding]) -> list[Cause]:
    explained = {it.concept for _, it in found if it.kind in EXPLAINS_OTHERS}
    groups: dict[tuple, list[Finding]] = {}
    for diagnosis, difference in found:
        is_own = difference.kind in OF_ONE_HOSPITAL or diagnosis.traveller.first_year is not None
        site = diagnosis.site if is_own else None
        kind = None if difference.concept in explained else difference.kind
        groups.setdefault((site, kind, difference.concept), []).append((diagnosis, difference))
    with withholding(True):
        causes = [_cause(group) for group in groups.values()]
    misread_at = {cause.odd for cause in causes if cause.difference.concept}
    return [_without_misread(cause, misread_at) for cause in causes]


def _without_misread(cause: Cause, misread_at: set[str | None]) -> Cause:
    """An odd input moves its site's level of risk, which can hide the site whose rate is odd."""
    if cause.difference.kind != Kind.RATE or cause.odd:
        return cause
    figures = {site: it for site, it in cause.figures.items() if site not in misread_at}
    among_the_rest = _with_odd_site(replace(cause, figures=figures))
    return among_the_rest if among_the_rest.odd else cause


def _cause(group: list[Finding]) -> Cause:
    lead, difference = min(group, key=lambda pair: pair[1].kind.value)
    cause = Cause(difference, group, {})
    if difference.kind in OF_ONE_HOSPITAL:
        return cause
    sites = sorted({site for diagnosis in cause.harmed for site in diagnosis.traveller.compared})
    if difference.kind == Kind.RATE:
        cause = replace(cause, figures={site: lead.traveller.level_at(site) for site in sites})
    elif difference.kind == Kind.EFFECT:
        cause = _with_slopes(cause, lead, sites)
    else:
        cause = _with_means(cause, sites)
    return _with_odd_site(cause)


def _with_odd_site(cause: Cause) -> Cause:
    if cause.traveller.first_year is not None:  # it could be the years that are odd
        return cause
    # Two sites that share patients agree for that reason, so they cannot outvote a third.
    members = [cause.task.site(site) for site in cause.figures]
    if any(first.overlaps(second) for first, second in combinations(members, 2)):
        return cause
    is_scale = cause.difference.kind == Kind.SCALE
    odd = _odd_in_scale(cause) if is_scale else odd_site(cause.figures)
    is_behind_all = all(odd in (it.site, *it.traveller.sources) for it in cause.harmed)
    return replace(cause, odd=odd) if is_behind_all else cause


def _with_slopes(cause: Cause, lead: Diagnosis, sites: list[str]) -> Cause:
    terms = [it for it in lead.terms if it.feature == cause.difference.feature and len(it.at) > 1]
    term = max(terms, key=lambda term: heterogeneity(list(term.at.values()))[0])
    figures = {
        site: (term.at[site].slope, term.at[site].variance) for site in sites if site in term.at
    }
    return replace(cause, figures=figures, level=term.level)


def _with_means(cause: Cause, sites: list[str]) -> Cause:
    """Over all rows, as elsewhere in the report. Of a category, its level that differs most."""
    samples = {site: RegressionSample(_facts(cause, site)) for site in sites}
    options = []
    for level, column in _columns(cause).items():
        figures = {}
        for site, sample in samples.items():
            values = column[cause.traveller.positions(site)]
            if may_describe(sample.patients(is_known := ~np.isnan(values))):
                figures[site] = sample.mean(np.nan_to_num(values), is_known)
        options.append(replace(cause, figures=figures, level=level))
    return max(options, key=lambda it: np.ptp([value for value, _ in it.figures.values()] or 0))


def _columns(cause: Cause) -> dict[str, np.ndarray]:
    values = cause.task.features[cause.difference.feature]
    return as_columns(values.notna() if cause.difference.kind == Kind.MISSING else values)


def _facts(cause: Cause, site: str) -> Rows:
    facts = cause.task.rows.filter(["label", "patient", "sampling_weight"])
    facts = facts.iloc[cause.traveller.positions(site)]
    return Rows(facts[[]], facts)


def _odd_in_scale(cause: Cause) -> str | None:
    """The one site that is in every pair whose scales differ."""
    feature, pairs = cause.difference.feature, combinations(cause.figures, 2)
    apart = [set(pair) for pair in pairs if on_other_scales(cause.traveller, feature, *pair)]
    common = set.intersection(*apart) if apart else set()
    return common.pop() if len(common) == 1 and len(cause.figures) >= FEWEST_SITES else None


def may_show_mean(cause: Cause, site: str) -> bool:
    """The mean of a flag, or of a drug that few get, would count them."""
    task, positions = cause.task, cause.traveller.positions(site)
    values = _columns(cause)[cause.level][positions]
    is_known = ~np.isnan(values)
    values, patient = values[is_known], task.rows["patient"].to_numpy()[positions][is_known]
    if np.isin(values, (0, 1)).all():
        return may_split(patient, values == 1)
    return may_count(count_patients(patient[values != np.quantile(values, 0.5, method="lower")]))
