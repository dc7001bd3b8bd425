"""A hospital's end of the connection. It dials out, opens no port, and passes on only bytes."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

import grpc

from models_py.base.errors import WardhouseError
from models_py.base.terminal import Tell
from models_py.federation.flower import calls
from models_py.federation.flower.keys import CERTIFICATE, Keys, sign

RETRY_SECONDS = 1.0
CONNECT_SECONDS = 20.0
LEAVE_SECONDS = 2.0
# gRPC gives a wrong certificate the status of any failure to connect. Only its text differs.
WRONG_CERTIFICATE = ("certificate_verify_failed", "peer name", "hostname verification")


def serve(
    address: str, keys: Keys, site: str, answer: Callable[[bytes], bytes], tell: Tell
) -> None:
    """Answer until a run is complete. If the SuperLink goes away, wait for it to come back."""
    calls.check_address(address)
    key, certificate, process = keys.node_key(site), keys.certificate(), secrets.token_bytes(16)
    tls = grpc.ssl_channel_credentials(certificate)  # the only one trusted
    announce = _without_repeats(tell)
    waiting = f"Waiting for the SuperLink at {address}"
    announce(waiting)
    while True:
        # A new channel for each try, as an old one waits ever longer between its own.
        with grpc.secure_channel(f"dns:///{address}", tls, calls.CHANNEL_OPTIONS) as channel:
            try:
                challenge = _call(channel, calls.CHALLENGE, CONNECT_SECONDS)
                credentials = calls.Credentials(
                    challenge=challenge,
                    signature=sign(key, certificate, challenge),
                    process=process,
                )
                _answer_all(channel, credentials, answer, partial(announce, f"Joined as {site}"))
                return
            except grpc.RpcError as error:
                _raise_if_refused(error, site)
                # This may pass: the SuperLink takes a while to notice that a machine has died.
                is_taken = error.code() == grpc.StatusCode.ALREADY_EXISTS
                announce(f"Waiting for another node of {site} to leave" if is_taken else waiting)
        time.sleep(RETRY_SECONDS)


def _answer_all(
    channel: grpc.Channel,
    credentials: calls.Credentials,
    answer: Callable[[bytes], bytes],
    on_joining: Callable[[], None],
) -> None:
    replies: SimpleQueue[bytes | None] = SimpleQueue()  # gRPC's thread sends them, until None
    relay = channel.stream_stream(f"/{calls.SERVICE}/{calls.RELAY}")
    is_leaving = True
    try:
        for request in relay(iter(replies.get, None), metadata=credentials.metadata()):
            if request == calls.FINISHED:
                return
            if request == calls.JOINED:
                on_joining()
            else:
                replies.put(answer(request))
        raise WardhouseError("The SuperLink hung up before the run was complete.")
    except grpc.RpcError:
        is_leaving = False  # it will dial again
        raise
    finally:
        replies.put(None)
        if is_leaving:
            with suppress(grpc.RpcError):
                _call(channel, calls.LEAVE, LEAVE_SECONDS, credentials)


def _call(
    channel: grpc.Channel, name: str, timeout: float, credentials: calls.Credentials | None = None
) -> bytes:
    """One that sends no message."""
    method = channel.stream_unary(f"/{calls.SERVICE}/{name}")
    return method(iter(()), timeout=timeout, metadata=credentials and credentials.metadata())


def _raise_if_refused(error: grpc.RpcError, site: str) -> None:
    """Any other failure is worth another try."""
    if error.code() == grpc.StatusCode.UNAUTHENTICATED:
        raise WardhouseError(
            f"The SuperLink does not know this key. Send {site}.pub to the coordinator, who must "
            f"name {site} in --sites."
        )
    if error.code() == grpc.StatusCode.UNIMPLEMENTED:
        raise WardhouseError("The SuperLink runs another release of Wardhouse. Install the same.")
    if any(words in (error.details() or "").lower() for words in WRONG_CERTIFICATE):
        raise WardhouseError(
            f"The SuperLink is not the one that {CERTIFICATE} describes. Ask the coordinator for "
            "that file, and use the host name that it was made for."
        )


def _without_repeats(tell: Tell) -> Callable[[str], None]:
    latest = None

    def announce(text: str) -> None:
        nonlocal latest
        if text != latest:
            tell(text)
        latest = text

    return announce
