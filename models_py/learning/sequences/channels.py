"""What a task's sequences hold: the concepts of its features, hour by hour."""

from dataclasses import dataclass, field

from models_py.base.errors import WardhouseError
from models_py.base.macros import load_macros
from models_py.warehouse.features import Feature, FeatureRecords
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


@dataclass(frozen=True)
class Channels:
    carried: list[str]  # concepts whose last value is carried forward
    windowed: dict[str, str]  # feature_view()'s columns, each with its concept
    window_hours: int
    lag_hours: int  # a task that leaves a gap before the prediction keeps it
    statics: list[str]  # the task's other features, taken as they are at each prediction
    # Of the task's features and of `windowed`.
    records: FeatureRecords = field(default_factory=FeatureRecords, repr=False)

    @property
    def names(self) -> list[str]:
        return [*self.carried, *self.windowed]


def channels_of(store: Store, task: str, records: FeatureRecords) -> Channels:
    windows = [feature for feature in records.values() if feature.is_window]
    if not windows:
        raise WardhouseError(
            f"Sequence models need concepts, and features.{task} has none from feature_view()."
        )
    longest = max(feature.window_hours for feature in windows)
    lag = min(feature.lag_hours for feature in windows)
    with store.reading(["core.concepts", "seeds.derived_concepts"]) as connection:
        macros = load_macros(connection)
        concepts = macros.concepts_in(list(dict.fromkeys(feature.concept for feature in windows)))
    carried, windowed = [], []
    for concept in concepts:
        if aggregates := SUMMARIES.get((concept["kind"], concept["scale"])):
            windowed += [
                Feature.from_row(macros.window_record(concept, aggregate, hours, lag))
                for aggregate, hours in zip(aggregates, (1, longest), strict=True)
            ]
        else:
            carried.append(concept["concept"])
    return Channels(
        carried=carried,
        windowed={feature.name: feature.concept for feature in windowed},
        window_hours=longest,
        lag_hours=lag,
        statics=[name for name, feature in records.items() if not feature.is_window],
        records=FeatureRecords.of([*windowed, *records.values()]),
    )
