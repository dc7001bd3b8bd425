"""Which of a hospital's many results the report speaks of: those that its answer rests on."""

from collections.abc import Sequence
from dataclasses import dataclass

from models_py.analyses.answer.deciding import Answer
from models_py.analyses.answer.options import CANNOT_TELL, Candidate
from models_py.comparison.predictions import Key
from models_py.comparison.result import Result
from models_py.comparison.sites import joined


@dataclass(frozen=True)
class Focus:
    site: str
    lead: Key  # the model that is advised, before any correction; or else the likeliest to be used
    away: Key | None  # the model from elsewhere, or the given one, that the answer weighed
    option: str | None  # the answer, if `lead` is its model


def foci(result: Result, answers: Sequence[Answer]) -> dict[str, Focus]:
    """For each scored site. Nothing is chosen by how it did on test rows."""
    by_site, found = {answer.site.name: answer for answer in answers}, {}
    for site in (site.name for site in result.task.sites):
        if not (keys := largest_training_first(result, site)):
            continue
        away, advised = next((key for key in keys if is_from_elsewhere(result, key)), None), None
        if (answer := by_site.get(site)) and answer.option != CANNOT_TELL:
            weighed = answer.best.get("adopt") or answer.best.get("recalibrate")
            advised = _key(keys, answer.best[answer.option])
            is_external = advised and is_from_elsewhere(result, advised)
            away = advised if is_external else (weighed and _key(keys, weighed)) or away
        found[site] = Focus(
            site=site,
            lead=advised or away or keys[0],
            away=away,
            option=answer.option if answer and advised else None,
        )
    return found


def largest_training_first(result: Result, site: str) -> list[Key]:
    """Its results: given models, then those used unchanged, by the rows that they learnt from."""
    rows = {member.name: member.cohort_rows for member in result.task.sites}
    models = list(result.models)

    def place(key: Key) -> tuple:
        planned = result.plan.comparison_of(key)
        size = sum(rows[name] for name in planned.train_sites)
        is_given = bool(result.models[key.model].given)
        return not is_given, not planned.is_plain, -size, models.index(key.model)

    return sorted((key for key in result.scored if key.test_site == site), key=place)


def is_from_elsewhere(result: Result, key: Key) -> bool:
    """Whether it is used as it came, having learnt nothing at its test site."""
    planned = result.plan.comparison_of(key)
    return planned.is_plain and key.test_site not in planned.train_sites


def _key(keys: Sequence[Key], candidate: Candidate) -> Key | None:
    wanted = (candidate.fit.model, joined(candidate.fit.train_sites))
    alike = (key for key in keys if (key.model, key.train_sites) == wanted)
    return candidate.result or next(alike, None)
