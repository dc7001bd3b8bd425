"""What a model's `meta` states to the audit, as the last build recorded it."""

import json
from dataclasses import dataclass

from models_py.base.errors import WardhouseError
from models_py.base.quoting import literal
from models_py.warehouse.store import Store

KNOWN = "known_at_prediction"
HINDSIGHT = "uses_hindsight"


@dataclass(frozen=True)
class Declarations:
    """Names, each with its reason."""

    known_at_prediction: dict[str, str]
    uses_hindsight: dict[str, str]

    def reason_for_input(self, name: str) -> str | None:
        """A table may be named without its schema."""
        return self.known_at_prediction.get(name) or self.known_at_prediction.get(
            name.partition(".")[2]
        )


def load_declarations(store: Store, relation: str) -> Declarations:
    if "meta.declarations" not in store.relations():
        raise WardhouseError(
            "An earlier version of Wardhouse built this warehouse, and did not record all that "
            "the audit needs. Run `dbt build`."
        )
    rows = store.sql(f"select meta from meta.declarations where relation = {literal(relation)}")
    meta = json.loads(rows["meta"][0]) if len(rows) else {}
    return Declarations(
        known_at_prediction=_reasons(meta.get(KNOWN), KNOWN, relation),
        uses_hindsight=_reasons(meta.get(HINDSIGHT), HINDSIGHT, relation),
    )


def _reasons(stated: object, key: str, relation: str) -> dict[str, str]:
    names = [stated] if isinstance(stated, str) else stated or []
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        names = dict.fromkeys(names)
    if not isinstance(names, dict):
        raise WardhouseError(
            f"{key} in the model of {relation} is {stated!r}. Give a list of names, or "
            "{name: reason}."
        )
    return {name: str(reason or "no reason given") for name, reason in names.items()}
