"""What nurses chart at the bedside, as far as CareVue and MetaVision agree on it."""

import pandas as pd

from models_py.synth.course import minutes
from models_py.synth.formats.mimic.clock import at
from models_py.synth.formats.mimic.hospital import SENTINEL
from models_py.synth.formats.mimic.items import with_item_ids
from models_py.synth.formats.rows import (
    every,
    fahrenheit,
    is_verbal_with_tube,
    number_text,
    of_concept,
    tube_entries,
)

CM_PER_INCH = 2.54
MINUTES_IN_YEAR = 365 * 1440


def chart_entries(measured: pd.DataFrame, wording: dict[str, dict[int, str]]) -> pd.DataFrame:
    """The measurements under their `item`, with `text` where they are picked from a list."""
    measured = _with_one_verbal_entry(measured)
    concept = measured["concept"]
    on_line = measured["arterial_line"] & concept.isin(["sbp", "dbp", "map"])
    # Most thermometers read Fahrenheit, and now and then that is typed into the Celsius box.
    temperature = concept == "temperature"
    in_fahrenheit = temperature & (measured["stay_id"] % 4 > 0)
    mistyped = temperature & every(40, measured)
    texts = pd.DataFrame(
        [
            (name, float(grade), text)
            for name, scale in wording.items()
            for grade, text in scale.items()
        ],
        columns=["concept", "value", "text"],
    )
    rows = measured.assign(
        item=concept.mask(on_line, "arterial_" + concept)
        .mask(in_fahrenheit, "fahrenheit")
        .mask(concept == "gcs_unable", "gcs_verbal"),
        value=measured["value"].mask(in_fahrenheit | mistyped, fahrenheit(measured["value"])),
    ).merge(texts, how="left")
    return pd.concat([rows, *_decoys(rows)], ignore_index=True)


def _with_one_verbal_entry(measured: pd.DataFrame) -> pd.DataFrame:
    """The entry that says the patient has a tube stands for their verbal score of 1 as well."""
    speech = of_concept(measured, "gcs_verbal")
    spoke = speech[~is_verbal_with_tube(speech, measured)]
    others = measured[~measured["concept"].isin(["gcs_verbal", "gcs_unable"])]
    return pd.concat([others, spoke, tube_entries(measured)], ignore_index=True)


def _decoys(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Rows that a reader must not take for measurements."""
    pulses = of_concept(rows, "heart_rate")
    rare = pulses[every(500, pulses)]
    glucose = of_concept(rows, "glucose").query("minute >= 0")
    return [
        pulses[every(12, pulses)].assign(item="heart_rate_alarm", value=130.0),
        rare.assign(value=SENTINEL, minute=rare["minute"] + 3),
        rare.assign(minute=rare["minute"] + MINUTES_IN_YEAR),
        glucose.assign(item="glucose_copy", minute=glucose["minute"] + 60),
    ]


def chartevents(entries: pd.DataFrame, dictionary: pd.DataFrame) -> pd.DataFrame:
    rows = stamped(with_item_ids(entries, dictionary[dictionary["linksto"] == "chartevents"]))
    unnumbered = rows["concept"].isin(["oxygen_support", "code_status", "dialysis"])
    return rows.assign(
        value=rows["text"].fillna(number_text(rows["value"])),
        valuenum=rows["value"].mask(unnumbered),
    )


def outputevents(entries: pd.DataFrame, dictionary: pd.DataFrame) -> pd.DataFrame:
    rows = stamped(with_item_ids(entries, dictionary))
    return rows.assign(value=number_text(rows["value"]), valueuom="ml")


def stamped(rows: pd.DataFrame) -> pd.DataFrame:
    """Nurses save an entry up to 40 minutes after its time, and sometimes a little before."""
    charttime = at(rows, "minute")
    saved_after = (rows["stay_id"] + 7 * (rows["minute"] // 60)) % 45 - 4
    return rows.assign(charttime=charttime, storetime=charttime + minutes(saved_after))
