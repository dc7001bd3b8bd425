"""The three gRPC calls that a SuperNode makes, and what both ends must agree on.

Each takes a stream, because gRPC would read a single message, of any size, before the SuperLink
could see who sent it. Messages are plain bytes.
"""

import re
from typing import NamedTuple

from models_py.base.errors import WardhouseError

SERVICE = "wardhouse.SuperLink"
CHALLENGE = "Challenge"  # returns the random bytes that a node signs
RELAY = "Relay"  # stays open: requests come down it, and replies go up
LEAVE = "Leave"  # tells a node's end from a break in the network

# The first and last that a node receives. Requests, which are .npz files, come between them.
JOINED, FINISHED = b"joined", b"finished"

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),  # a network's weights can pass the usual 4 MB
    # Pings find a dead peer, and keep a firewall from closing a quiet connection.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),  # no limit
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
]


class Credentials(NamedTuple):
    """What a node sends with a call, as its metadata."""

    challenge: bytes
    signature: bytes
    process: bytes  # random, so that a node that was restarted is told from one that reconnects

    def metadata(self) -> list[tuple[str, bytes]]:
        # gRPC takes bytes only under a name that ends so.
        return [(f"{name}-bin", value) for name, value in self._asdict().items()]

    @classmethod
    def from_metadata(cls, metadata: dict[str, bytes]) -> "Credentials":
        return cls(*(metadata.get(f"{name}-bin", b"") for name in cls._fields))


def check_address(address: str) -> None:
    parts = re.fullmatch(r"([\w.-]+|\[[0-9A-Fa-f:.]+\]):(?P<port>[0-9]{1,5})", address)
    if not parts or not 0 < int(parts["port"]) < 2**16:
        raise WardhouseError(f"'{address}' is not an address. Give HOST:PORT.")
