"""What a task's sequences hold, read from the names that feature_view() gave its features."""

from collections.abc import Sequence
from dataclasses import dataclass

from models_py.base.errors import WardhouseError
from models_py.base.macros import load_macros
from models_py.warehouse.feature_names import WINDOW_FEATURE
from models_py.warehouse.store import Store

# What cannot be carried forward has one summary of the step's hour, and one of the task's
# longest window, where a record that was charted late still shows.
SUMMARIES = {
    ("measurement", "amount"): ("sum", "sum"),
    ("measurement", "flag"): ("max", "max"),
    ("treatment", "rate"): ("max", "hours"),
    ("treatment", "amount"): ("given", "sum"),
    ("treatment", "flag"): ("given", "given"),
}
CONCEPTS = """
    select concept, kind, scale from core.concepts
    union all select concept, 'measurement', scale from seeds.derived_concepts"""


@dataclass(frozen=True)
class Channels:
    carried: list[str]  # concepts whose last value is carried forward
    windowed: dict[str, str]  # feature_view()'s columns, each with its concept
    window_hours: int
    lag_hours: int  # a task that leaves a gap before the prediction keeps it
    statics: list[str]  # the task's other features, taken as they are at each prediction

    @property
    def names(self) -> list[str]:
        return [*self.carried, *self.windowed]


def channels_of(store: Store, task: str, features: Sequence[str]) -> Channels:
    with store.reading(["core.concepts", "seeds.derived_concepts"]) as connection:
        known = {row[0]: row[1:] for row in connection.execute(CONCEPTS).fetchall()}
        aggregates = set(load_macros(connection).window_aggregates()).union(*SUMMARIES.values())
    matches = [
        match
        for match in map(WINDOW_FEATURE.fullmatch, features)
        if match and match["concept"] in known and match["aggregate"] in aggregates
    ]
    if not matches:
        raise WardhouseError(
            f"Sequence models need concepts, and features.{task} has none from feature_view()."
        )
    hours = max(int(match["hours"]) for match in matches)
    lag = min(int(match["lag"] or 0) for match in matches)
    carried, windowed = [], {}
    for concept in dict.fromkeys(match["concept"] for match in matches):
        if summaries := SUMMARIES.get(known[concept]):
            for summary, window in zip(summaries, (1, hours), strict=True):
                windowed[f"{concept}_{summary}_{window}h" + (f"_lag{lag}" if lag else "")] = concept
        else:
            carried.append(concept)
    summarised = {match.string for match in matches}
    statics = [name for name in features if name not in summarised]
    return Channels(carried, windowed, hours, lag, statics)
