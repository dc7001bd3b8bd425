"""A SuperLink with one port: the Fleet API, behind TLS and node authentication.

Flower's Control API, which would run code for anyone who reaches it, is not started.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Condition
from typing import TypeVar

from flwr.app import Message
from flwr.common.constant import NOOP_ACCOUNT_NAME, NOOP_FLWR_AID, SUPERLINK_NODE_ID
from flwr.server.app import _run_fleet_api_grpc_rere
from flwr.server.superlink.fleet.grpc_rere.node_auth_server_interceptor import (
    NodeAuthServerInterceptor,
)
from flwr.server.superlink.linkstate import InMemoryLinkState, LinkStateFactory
from flwr.supercore.constant import FLWR_IN_MEMORY_DB_NAME, NOOP_FEDERATION, NodeStatus, TaskType
from flwr.supercore.object_store import ObjectStoreFactory
from flwr.superlink.federation import NoOpFederationManager

from models_py.base.errors import WardhouseError
from models_py.base.terminal import Tell
from models_py.federation.flower import envelope
from models_py.federation.flower.keys import Keys

LONG_POLL_SECONDS = 2.0
GLANCE_SECONDS = 0.002
Found = TypeVar("Found")


class SiteLostError(WardhouseError):
    """A site never joined, left or fell silent."""


class _LongPollingState(InMemoryLinkState):
    """Holds a node's poll until there is a message, so a round waits for no polling interval."""

    posted = Condition()

    def get_message_ins(self, node_id: int, limit: int | None) -> list[Message]:
        waiting = super().get_message_ins
        with self.posted:
            return self.posted.wait_for(lambda: waiting(node_id, limit), LONG_POLL_SECONDS)


class Link:
    def __init__(self, state: _LongPollingState, public_keys: Mapping[str, bytes], timeout: float):
        self.state, self.store, self.timeout = state, state.object_store, timeout
        self.nodes = {
            site: state.create_node(NOOP_FLWR_AID, NOOP_ACCOUNT_NAME, key, 0)
            for site, key in public_keys.items()
        }
        self.joined_at: dict[str, str | None] = {}
        # A run with no app in it: there is no code for a node to fetch.
        self.run = state.create_run(
            None, None, None, {}, NOOP_FEDERATION, None, NOOP_FLWR_AID, TaskType.SERVER_APP
        )
        task = state.run_ids[self.run].run.primary_task_id or 0
        state.claim_task(task)
        state.activate_task(task)
        state.task_token_store.clear()  # the run lives as long as this process, without heartbeats

    def wait_for_nodes(self, tell: Tell) -> None:
        deadline, told = time.monotonic() + self.timeout, None
        while absent := ", ".join(sorted(self.nodes.keys() - self._online())):
            if time.monotonic() > deadline:
                raise SiteLostError(f"{absent} did not join within {self.timeout:g} seconds.")
            if absent != told:
                tell(f"Waiting for {(told := absent)}")
            time.sleep(0.1)
        self.joined_at = self._online()

    def exchange(self, requests: Mapping[str, bytes]) -> dict[str, bytes]:
        """Every site's reply, or an error. The sites work at the same time."""
        deadline = time.monotonic() + self.timeout
        sent = {site: self._post(site, payload) for site, payload in requests.items()}
        return {site: self._reply(site, message, deadline) for site, message in sent.items()}

    def dismiss(self) -> None:
        for site in self.nodes:
            self._post(site, envelope.FINISHED)
        deadline = time.monotonic() + 2 * LONG_POLL_SECONDS
        while self._online() and time.monotonic() < deadline:
            time.sleep(GLANCE_SECONDS)

    def _online(self) -> dict[str, str | None]:
        found = self.state.get_node_info(statuses=[NodeStatus.ONLINE])
        since = {each.node_id: each.last_activated_at for each in found}
        return {site: since[node] for site, node in self.nodes.items() if node in since}

    def _post(self, site: str, payload: bytes) -> str:
        # It outlives the timeout, so that a silent site is reported here, by name.
        message = Message(
            envelope.wrapped(payload), self.nodes[site], "query", ttl=self.timeout + 3600
        )
        message.metadata.__dict__.update(_run_id=self.run, _src_node_id=SUPERLINK_NODE_ID)
        tree, objects = envelope.taken_apart(message)
        for key in self.store.preregister(self.run, tree):
            self.store.put(key, objects[key])
        with self.state.posted:
            self.state.store_message_ins(message)
            self.state.posted.notify_all()
        return tree.object_id

    def _reply(self, site: str, request: str, deadline: float) -> bytes:
        def wait_for(find: Callable[[], Found | None]) -> Found:
            started = time.monotonic()
            while not (found := find()):
                # One that came back has lost what it knew of this run.
                if lost := sorted(dict(self.joined_at.items() - self._online().items())):
                    raise SiteLostError(f"{', '.join(lost)} dropped out.")
                if (now := time.monotonic()) > deadline:
                    raise SiteLostError(f"{site} did not answer within {self.timeout:g} seconds.")
                time.sleep(min(GLANCE_SECONDS + (now - started) / 50, 0.5))
            return found

        reply = wait_for(lambda: self.state.message_ins_id_to_message_res_id.get(request))
        tree = self.store.get_object_tree(reply)
        payload = envelope.unwrapped(tree, lambda key: wait_for(lambda: self.store.get(key)))
        self.state.delete_messages({request})
        self.store.delete(reply)
        return payload


@contextmanager
def superlink(address: str, keys: Keys, sites: Sequence[str], timeout: float) -> Iterator[Link]:
    envelope.check_address(address)
    certificate = keys.certificate()
    public_keys = {site: keys.public_key(site) for site in sites}
    if len(set(public_keys.values())) < len(sites):
        raise WardhouseError(f"Two sites have the same key in {keys.folder}. Each makes its own.")
    stores, manager = ObjectStoreFactory(), NoOpFederationManager()
    states = LinkStateFactory(FLWR_IN_MEMORY_DB_NAME, manager, stores)
    states.state_instance = state = _LongPollingState(manager, stores.store())
    link = Link(state, public_keys, timeout)
    try:
        server = _run_fleet_api_grpc_rere(
            address,
            states,
            stores,
            enable_supernode_auth=True,
            certificates=(certificate, certificate, keys.certificate_key()),
            interceptors=[NodeAuthServerInterceptor(states)],
        )
    except (SystemExit, RuntimeError):
        raise WardhouseError(
            f"Cannot listen on {address}: the port is in use, the address is not this machine's, "
            "or the certificate and its key do not match."
        ) from None
    try:
        yield link
    finally:
        server.stop(grace=None).wait()
