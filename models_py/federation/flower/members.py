"""The hospitals as the coordinator knows them, and whether they may train together."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from models_py.base.errors import WardhouseError, argument
from models_py.comparison.gaps import empty_table_cautions, lacking_caution
from models_py.comparison.provenance import code_fingerprint
from models_py.comparison.sites import Site
from models_py.evaluation.settings import Settings
from models_py.federation.flower import wire
from models_py.federation.flower.portable import Meaning
from models_py.federation.messages import Message

if TYPE_CHECKING:  # so that load_model works without the federated extra
    from models_py.federation.flower.link import Link


@dataclass(frozen=True)
class Remote:
    """The protocol's transport, to some sites' rows outside one fold."""

    link: "Link"
    settings: Settings
    sites: Sequence[str]
    model: str = ""
    fold: int = wire.ALL_ROWS

    def ask(self, step: str, request: Message) -> dict[str, Message]:
        options = {name: getattr(self.settings, name) for name in wire.OPTIONS}
        payload = wire.StepRequest(
            options=options, model=self.model, fold=self.fold, step=step, message=request
        ).packed()
        packed_replies = self.link.exchange(dict.fromkeys(self.sites, payload))
        replies = {site: wire.unpacked(reply) for site, reply in packed_replies.items()}
        for site, reply in replies.items():
            if "error" in reply:
                raise WardhouseError(f"{site} could not answer step {step}. {reply['error']}")
        return replies


@dataclass(frozen=True)
class Member:
    """What a hospital says of itself before the training."""

    site: Site
    code_fingerprint: str
    data_fingerprint: str
    criteria: list[str]  # the steps of its cohort
    label_definition: str | None
    meaning: Meaning | None
    unmeasured: list[str]  # concepts


def introduce(everyone: Remote) -> list[Member]:
    """Refuses hospitals that must not train together."""
    members = []
    for name, reply in everyone.ask("describe", {}).items():
        facts = json.loads(reply["facts"])
        if facts["code_fingerprint"] != code_fingerprint():
            raise WardhouseError(
                f"{name} runs another release of Wardhouse than the coordinator. Install the same."
            )
        meaning = facts["meaning"] and Meaning.model_validate(facts["meaning"])
        member = Member(**facts | {"site": Site(**facts["site"]), "meaning": meaning})
        members.append(member)
        if member.site.name != name:
            raise WardhouseError(f"The node with {name}'s key serves the site {member.site.name}.")
    for first, second in combinations(members, 2):
        both = f"{first.site.name} and {second.site.name}"
        if first.site.overlaps(second.site):
            raise WardhouseError(
                f"{both} may share patients, so they never train together. Leave one out of "
                f"{argument('sites')}. If they share none, give each its own `population` in its "
                "sites.yml, and run `dbt build` there."
            )
        if first.criteria != second.criteria:
            raise WardhouseError(f"{both} differ in their cohort's steps. Build the same task.")
        if first.meaning and second.meaning:
            _check_meanings(both, first.meaning, second.meaning)
    return members


def _check_meanings(both: str, first: Meaning, second: Meaning) -> None:
    for concept, unit in first.units.items():
        if (other := second.units.get(concept, unit)) != unit:
            raise WardhouseError(f"{both} differ in the unit of {concept}: {unit} and {other}.")
    if first.cohort.prediction_minute != second.cohort.prediction_minute:
        raise WardhouseError(f"{both} differ in their prediction time. Build the same task.")


def cautions(members: Sequence[Member]) -> list[str]:
    sites = [member.site for member in members]
    notes = empty_table_cautions(sites)
    measured_nowhere = set.intersection(*(set(member.unmeasured) for member in members))
    for member in members:
        if lacking := [name for name in member.unmeasured if name not in measured_nowhere]:
            notes.append(lacking_caution(member.site.name, lacking))
    if len({member.label_definition for member in members}) > 1:
        listed = "; ".join(f"{member.site.name}: {member.label_definition}" for member in members)
        notes.append(f"The outcome is defined differently between sites ({listed}).")
    if len({member.meaning.cohort.sql_digest for member in members if member.meaning}) > 1:
        notes.append("The cohort's SQL differs between sites. Check that its outcome does not.")
    if synthetic := [site.name for site in sites if site.is_synthetic]:
        notes.append(f"Synthetic data: {', '.join(synthetic)}.")
    return notes
