"""A sequence model's scaling, from each site's moments."""

import json

import numpy as np
import pandas as pd

from models_py.base.errors import WardhouseError
from models_py.federation import preparation
from models_py.federation.agreement import encoder_of
from models_py.federation.gate import Aggregate, Reply, withholding
from models_py.federation.merging import distinct
from models_py.federation.messages import Message
from models_py.federation.server import Server
from models_py.federation.site import Prepared
from models_py.learning.encoding import Encoding
from models_py.learning.sequences.file import SITE, STEP
from models_py.learning.sequences.scaling import Scaling, with_logarithms


def channel_moments(site: Prepared, request: Message) -> Reply:
    """A channel is withheld unless enough patients depart from its usual value, such as no drug."""
    sequences, steps = site.sequences, site.rows.features[STEP].to_numpy()
    rows = pd.DataFrame({"step": steps, "patient": site.patient})
    stays = rows.groupby(sequences.sequence_of(steps)).max()
    count, total, squares = np.zeros((3, len(sequences.channels.names)))
    lowest, highest = np.empty((2, len(stays), len(count)), dtype=np.float32)
    for stay, history in enumerate(sequences.histories(stays["step"].to_numpy())):
        values = np.arcsinh(history["value"]).astype(float)
        count += (~np.isnan(values)).sum(axis=0)
        total += np.nansum(values, axis=0)
        squares += np.nansum(values**2, axis=0)
        lowest[stay], highest[stay] = np.fmin.reduce(values), np.fmax.reduce(values)
    usual = pd.DataFrame(lowest).median().to_numpy()
    departs = (lowest < usual) | (highest > usual)
    patients = [distinct(stays["patient"].to_numpy()[by_stay]) for by_stay in departs.T]
    mean = total / np.maximum(count, 1)
    variance = np.maximum(squares / np.maximum(count, 1) - mean**2, 0)
    return {
        "channels": Aggregate(np.array(sequences.channels.names, dtype=str), site.patients),
        "measured": withholding(count.round(-1), patients),  # or it would count the few with a gap
        "mean": withholding(mean, patients),
        "variance": withholding(variance, patients),
    }


def agree_on_scaling(server: Server) -> None:
    replies, agreement = server.ask_own("channel_moments"), server.agreement
    names = replies[0]["channels"]
    if not all(np.array_equal(reply["channels"], names) for reply in replies):
        raise WardhouseError("The sites' sequences differ in their concepts. Build the same task.")
    measured, mean, variance = preparation.pooled_moments(replies)
    kept = (measured > 0) & (variance > 0)
    numeric, categorical = agreement["numeric"], agreement["categorical"]
    statics = with_logarithms(pd.DataFrame(columns=numeric[numeric != STEP], dtype=float))
    agreement |= {
        "columns": np.concatenate([numeric, categorical]),
        "numeric": np.array(statics.columns, dtype=str),
        "categorical": categorical[categorical != SITE],
    }
    preparation.agree_on_encoding(server, Encoding())
    agreement |= {
        "channels": names[kept],
        "channel_mean": mean[kept].astype(np.float32),
        "channel_deviation": np.sqrt(variance[kept]).astype(np.float32),
    }
    if not kept.any() and not _has_statics(agreement):
        raise WardhouseError("No feature has values for enough patients at any site.")


def scaling_of(agreement: Message) -> Scaling:
    return Scaling(
        agreement["channels"].tolist(),
        agreement["channel_mean"],
        agreement["channel_deviation"],
        encoder_of(agreement) if _has_statics(agreement) else None,
    )


def _has_statics(agreement: Message) -> bool:
    return agreement["measured"].any() or any(json.loads(agreement["levels"]).values())
