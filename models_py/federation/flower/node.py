"""A SuperNode that dials out, opens no port, and never asks the SuperLink for code."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import grpc
from flwr.app import Message
from flwr.client.grpc_rere_client.connection import grpc_request_response
from flwr.supercore.retry import RetryInvoker, constant

from models_py.base.errors import WardhouseError
from models_py.base.terminal import Tell
from models_py.federation.flower import envelope
from models_py.federation.flower.keys import CERTIFICATE, Keys

RETRY_SECONDS = 1.0
OUTAGE_SECONDS = 30.0  # a shorter break in the network does not end a run


def serve(
    address: str,
    keys: Keys,
    site: str,
    answer: Callable[[bytes], bytes],
    tell: Tell,
) -> None:
    """Answer until a run is complete. If the SuperLink goes away, wait for it to come back."""
    envelope.check_address(address)
    key, certificate = keys.node_key(site), keys.certificate()
    threading.excepthook = _unless_channel_closed
    tell(f"Waiting for the SuperLink at {address}")
    while True:
        failures: list[BaseException] = []
        retries = _retries(failures)
        connection = grpc_request_response(
            address, False, retries, root_certificates=certificate,
            authentication_keys=(key, key.public_key()),
        )  # fmt: skip
        has_joined, is_finished = False, False
        # Flower's connection swallows errors, and raises RuntimeError if it never opened.
        with suppress(RuntimeError), connection as calls:
            tell(f"Joined as {site}")
            has_joined, retries.max_tries = True, None
            try:
                is_finished = _answer_all(calls, answer)
            except Exception as error:
                failures.insert(0, error)
        if is_finished:
            return
        if not isinstance(failures[0], grpc.RpcError):
            raise failures[0]
        if has_joined:
            tell("The SuperLink stopped. Waiting for the run to resume")
        else:
            _raise_if_refused(failures[0], site)
        time.sleep(RETRY_SECONDS)


def _unless_channel_closed(failure: threading.ExceptHookArgs) -> None:
    """gRPC's watcher may outlive a failed try to connect. Its traceback would alarm for nothing."""
    if "Channel closed" not in str(failure.exc_value):
        threading.__excepthook__(failure)


def _retries(failures: list) -> RetryInvoker:
    """One try until the node has joined. The error that ends the tries goes into `failures`."""

    def is_final(error: grpc.RpcError) -> bool:
        return error.code() != grpc.StatusCode.UNAVAILABLE

    return RetryInvoker(
        partial(constant, RETRY_SECONDS),
        grpc.RpcError,
        max_tries=1,
        max_time=OUTAGE_SECONDS,
        on_giveup=lambda state: failures.append(state.exception),
        should_giveup=is_final,
    )


def _answer_all(calls: tuple, answer: Callable[[bytes], bytes]) -> bool:
    _node, receive, send, _get_run, _get_code, pull, push, confirm = calls
    while True:
        if not (received := receive()):
            continue
        message, tree = received
        run = message.metadata.run_id
        request = envelope.unwrapped(tree, partial(pull, run))
        if request == envelope.FINISHED:
            return True
        confirm(run, tree.object_id)
        reply = Message(envelope.wrapped(answer(request)), reply_to=message)
        tree, objects = envelope.taken_apart(reply)
        wanted = send(reply, tree, 0.0)
        for key in filter(wanted.__contains__, objects):
            push(run, key, objects[key])


def _raise_if_refused(error: grpc.RpcError, site: str) -> None:
    reasons = {
        "no supernode found": f"The SuperLink does not know this key. Send {site}.pub to the "
        f"coordinator, who must name {site} in --sites.",
        "invalid timestamp": "The SuperLink refused this machine's time. Set both clocks.",
        "certificate": f"The SuperLink is not the one that {CERTIFICATE} describes. Ask the "
        "coordinator for that file, and use the host name that it was made for.",
    }
    reasons["handshake"] = reasons["peer name"] = reasons["hostname"] = reasons["certificate"]
    for sign, reason in reasons.items():
        if sign in (error.details() or "").lower():
            raise WardhouseError(reason)
