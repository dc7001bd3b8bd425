"""The server's side of preprocessing: the pooled statistics, from the sites' summaries."""

import json
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from models_py.base.errors import WardhouseError
from models_py.federation.medians import pooled_medians
from models_py.federation.messages import Message, total
from models_py.federation.sketches import pooled_sketches
from models_py.learning.cleaning import MOST_LEVELS_OF_A_GRADE
from models_py.learning.encoding import Encoding
from models_py.learning.summaries import commonest_levels

if TYPE_CHECKING:
    from models_py.federation.server import Server


def agree_on_size(server: "Server") -> None:
    replies = server.ask("size")
    first = replies[0]
    for site, reply in zip(server.transport.sites, replies, strict=True):
        for kind in ("numeric", "categorical"):
            if odd := set(reply[kind].tolist()) ^ set(first[kind].tolist()):
                raise WardhouseError(
                    f"{site} and {server.transport.sites[0]} differ in their {kind} features: "
                    f"{', '.join(sorted(odd))}. Build the same task at both."
                )
    heaviest = np.max([reply["weight"] for reply in replies], axis=0)
    server.agreement |= {
        "numeric": first["numeric"],
        "categorical": first["categorical"],
        "rows": int(total(replies, "rows").sum()),
        "patients": int(total(replies, "patients")),
        "heaviest": heaviest,
        # Rows without the outcome and with it, as `site.weight` counts them.
        "outcomes": sum(reply["rows"] * reply["weight"] for reply in replies) / heaviest,
    }


def agree_on_trimming(server: "Server", percent: float) -> None:
    """An end stays untrimmed where its tail holds too few patients for any site to mark it."""
    bounds = []
    for cuts, share in pooled_sketches(server.ask("quantiles")):
        is_low, is_high = share <= percent / 100, share >= 1 - percent / 100
        low, high = cuts[is_low].max(initial=-np.inf), cuts[is_high].min(initial=np.inf)
        # As when pooled: a grade, or a drug so seldom given that both percentiles are 0.
        is_spared = len(cuts) < MOST_LEVELS_OF_A_GRADE or (is_low | is_high).all()
        bounds.append((-np.inf, np.inf) if is_spared else (low, high))
    server.agreement["bounds"] = np.reshape(bounds, (-1, 2)).astype(np.float32)


def agree_on_encoding(server: "Server", encoding: Encoding) -> None:
    measured, mean, variance = pooled_moments(server.ask("moments"))
    server.agreement |= {
        "measured": measured,
        "mean": mean,
        "variance": variance,
        "median": pooled_medians(server, measured, mean, variance),
        "levels": json.dumps(_levels(server)),
        "encoding": json.dumps(asdict(encoding)),
    }


def pooled_moments(replies: list[Message]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    measured = total(replies, "measured")
    shares = np.array([reply["measured"] for reply in replies]) / np.maximum(measured, 1)
    means, variances = (
        np.array([reply[name] for reply in replies]) for name in ("mean", "variance")
    )
    mean = (shares * means).sum(axis=0)
    variance = (shares * (variances + (means - mean) ** 2)).sum(axis=0)
    return measured, mean, variance


def _levels(server: "Server") -> dict[str, list[str | None]]:
    counts: dict[str, Counter] = {
        name: Counter() for name in server.agreement["categorical"].tolist()
    }
    for reply in server.ask("levels"):
        columns = (reply[name].tolist() for name in ("feature", "level", "rows"))
        for feature, level, rows in zip(*columns, strict=True):
            counts[feature][level] += rows
    return {name: commonest_levels(rows, server.agreement["rows"]) for name, rows in counts.items()}
