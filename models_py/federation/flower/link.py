"""The coordinator's one port: TLS, and open only to nodes that hold one of the sites' keys."""

import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Condition

import grpc

from models_py.base.errors import WardhouseError
from models_py.base.terminal import Tell
from models_py.federation.flower import calls
from models_py.federation.flower.keys import Keys, PublicKey, is_signed

OUTAGE_SECONDS = 30.0  # a shorter break in the network does not end a run
FAREWELL_SECONDS = 5.0  # for the nodes to hear that the run is complete
GLANCE_SECONDS = 0.2  # between looks at the clock


class SiteLostError(WardhouseError):
    """A site never joined, left or fell silent."""


@dataclass
class _Node:
    """One process at a hospital. It outlives a broken call, and the next repeats its request."""

    process: bytes
    call: grpc.ServicerContext | None = None
    cut_off_at: float = 0.0
    request: bytes | None = None  # until it is answered
    reply: bytes = b""

    @property
    def is_out_of_reach(self) -> bool:
        return self.call is None and time.monotonic() > self.cut_off_at + OUTAGE_SECONDS


class Link:
    """The coordinator's thread posts requests, and a thread of gRPC's relays them to each node."""

    def __init__(self, certificate: bytes, public_keys: Mapping[str, PublicKey], timeout: float):
        self._certificate, self._public_keys, self._timeout = certificate, public_keys, timeout
        self._challenge = secrets.token_bytes(32)  # so a signature is of no use in another run
        self._changed = Condition()  # guards the nodes
        self._latest: dict[str, _Node] = {}  # by site
        self._training: dict[str, _Node] = {}  # those with which the run began

    def wait_for_nodes(self, tell: Tell) -> None:
        deadline, announced = time.monotonic() + self._timeout, None
        with self._changed:
            while absent := ", ".join(sorted(self._public_keys.keys() - self._connected())):
                if time.monotonic() > deadline:
                    raise SiteLostError(f"{absent} did not join within {self._timeout:g} seconds.")
                if absent != announced:
                    tell(f"Waiting for {absent}")
                    announced = absent
                self._changed.wait(GLANCE_SECONDS)
            self._training = dict(self._latest)

    def exchange(self, requests: Mapping[str, bytes]) -> dict[str, bytes]:
        """Every site's reply, or an error. The sites work at the same time."""
        deadline = time.monotonic() + self._timeout
        with self._changed:
            self._post(requests)
            while silent := [site for site in requests if self._training[site].request is not None]:
                if lost := self._lost():
                    raise SiteLostError(f"{', '.join(lost)} dropped out.")
                if time.monotonic() > deadline:
                    raise SiteLostError(
                        f"{', '.join(silent)} did not answer within {self._timeout:g} seconds."
                    )
                self._changed.wait(GLANCE_SECONDS)
            return {site: self._training[site].reply for site in requests}

    def dismiss(self) -> None:
        with self._changed:
            self._post(dict.fromkeys(self._training, calls.FINISHED))
            self._changed.wait_for(lambda: not self._latest, FAREWELL_SECONDS)

    def handler(self) -> grpc.GenericRpcHandler:
        methods = {
            calls.CHALLENGE: grpc.stream_unary_rpc_method_handler(lambda *_: self._challenge),
            calls.RELAY: grpc.stream_stream_rpc_method_handler(self._relay),
            calls.LEAVE: grpc.stream_unary_rpc_method_handler(self._leave),
        }
        return grpc.method_handlers_generic_handler(calls.SERVICE, methods)

    def _connected(self) -> set[str]:
        return {site for site, node in self._latest.items() if node.call}

    def _lost(self) -> list[str]:
        """A node that was restarted counts, as its data may have changed since the run began."""
        return sorted(
            site
            for site, node in self._training.items()
            if self._latest.get(site) is not node or node.is_out_of_reach
        )

    def _post(self, requests: Mapping[str, bytes]) -> None:
        for site, request in requests.items():
            self._training[site].request = request
        self._changed.notify_all()

    def _relay(self, replies: Iterator[bytes], call: grpc.ServicerContext) -> Iterator[bytes]:
        node = self._admit(call)
        yield calls.JOINED
        while True:
            with self._changed:
                self._changed.wait_for(lambda: node.request is not None or node.call is not call)
                if node.call is not call or (request := node.request) is None:
                    return
            yield request
            reply = next(replies, None)
            with self._changed:
                if node.call is not call or reply is None:
                    return
                node.request, node.reply = None, reply
                self._changed.notify_all()

    def _admit(self, call: grpc.ServicerContext) -> _Node:
        site, process = self._authenticate(call)
        with self._changed:
            node = self._latest.get(site)
            if node is None or node.process != process:
                if site in self._connected():
                    call.abort(grpc.StatusCode.ALREADY_EXISTS, "The site has a node.")
                node = self._latest[site] = _Node(process)
            node.call = call
            self._changed.notify_all()
        if not call.add_callback(partial(self._cut_off, node, call)):  # it has ended already
            self._cut_off(node, call)
        return node

    def _cut_off(self, node: _Node, call: grpc.ServicerContext) -> None:
        with self._changed:
            if node.call is call:
                node.call, node.cut_off_at = None, time.monotonic()
                self._changed.notify_all()

    def _leave(self, _messages: Iterator[bytes], call: grpc.ServicerContext) -> bytes:
        site, process = self._authenticate(call)
        with self._changed:
            if site in self._latest and self._latest[site].process == process:
                del self._latest[site]
                self._changed.notify_all()
        return b""

    def _authenticate(self, call: grpc.ServicerContext) -> tuple[str, bytes]:
        """The caller's site and process. Anyone else's call ends here, with nothing read."""
        credentials = calls.Credentials.from_metadata(dict(call.invocation_metadata()))
        if credentials.challenge != self._challenge:
            call.abort(grpc.StatusCode.ABORTED, "Ask for this run's challenge.")
        for site, key in self._public_keys.items():
            if is_signed(key, credentials.signature, self._certificate, self._challenge):
                return site, credentials.process
        return call.abort(grpc.StatusCode.UNAUTHENTICATED, "Unknown key.")


@contextmanager
def superlink(address: str, keys: Keys, sites: Sequence[str], timeout: float) -> Iterator[Link]:
    calls.check_address(address)
    certificate = keys.certificate()
    tls = grpc.ssl_server_credentials([(keys.certificate_key(), certificate)])
    link = Link(certificate, keys.public_keys(sites), timeout)
    server = grpc.server(
        ThreadPoolExecutor(2 * len(sites) + 2),  # a relay holds one, and short calls need others
        handlers=[link.handler()],
        # gRPC would otherwise share a port that is in use, and get only some of the nodes.
        options=[*calls.CHANNEL_OPTIONS, ("grpc.so_reuseport", 0)],
    )
    try:
        server.add_secure_port(address, tls)
    except RuntimeError:
        raise WardhouseError(
            f"Cannot listen on {address}: the port is in use, or the address is not this machine's."
        ) from None
    server.start()
    try:
        yield link
    finally:
        server.stop(grace=None).wait()
