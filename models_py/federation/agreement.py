"""What server and sites have settled before training. Every request repeats it."""

import json

import numpy as np

from models_py.federation.messages import Message
from models_py.learning.cleaning import Trimming
from models_py.learning.encoding import Encoder, Encoding, encoder_from
from models_py.learning.summaries import Summary

PREFIX = "agreed."


def prefixed(agreement: Message) -> Message:
    return {PREFIX + name: value for name, value in agreement.items()}


def agreed(message: Message) -> Message:
    return {
        name[len(PREFIX) :]: value for name, value in message.items() if name.startswith(PREFIX)
    }


def trimming_of(agreement: Message) -> Trimming:
    if "bounds" not in agreement:
        return Trimming({})
    bounds = zip(agreement["numeric"].tolist(), agreement["bounds"], strict=True)
    # An open end becomes the largest float32, as a bundle's JSON has no infinity.
    return Trimming(
        {
            name: tuple(np.nan_to_num(ends).tolist())
            for name, ends in bounds
            if np.isfinite(ends).any()
        }
    )


def encoder_of(agreement: Message) -> Encoder:
    summary = Summary(
        rows=agreement["rows"],
        numeric=agreement["numeric"].tolist(),
        levels=json.loads(agreement["levels"]),
        **{name: agreement[name] for name in ("measured", "mean", "variance", "median")},
    )
    return encoder_from(summary, Encoding(**json.loads(agreement["encoding"])))
