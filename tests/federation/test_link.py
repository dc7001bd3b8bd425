"""The connection alone, on loopback: who is let in, and what a break does to a run."""

import ast
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import needs_modules

needs_modules("cryptography", "grpc")

import grpc
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

import models_py
from models_py.base.errors import WardhouseError
from models_py.federation.flower import calls, link, node
from models_py.federation.flower.keys import CERTIFICATE, Keys, sign
from models_py.federation.flower.link import superlink

PATIENCE_SECONDS = 30


class StopNodeError(Exception):
    """Ends a node as Ctrl-C would."""


@pytest.fixture
def keys(tmp_path):
    keys = Keys(tmp_path / "keys")
    keys.make_certificate("127.0.0.1")
    keys.make_node_key("a")
    return keys


@pytest.fixture
def start_node(keys, monkeypatch):
    """Serves site a in a thread, and returns its future. It ends with the test, at its next try."""
    is_over = threading.Event()
    raise_if_refused = node._raise_if_refused

    def unless_over(error, site):
        if is_over.is_set():
            raise StopNodeError
        raise_if_refused(error, site)

    monkeypatch.setattr(node, "_raise_if_refused", unless_over)
    monkeypatch.setattr(node, "RETRY_SECONDS", 0.05)
    with ThreadPoolExecutor() as threads:
        yield lambda address, answer=bytes.upper, keys=keys, tell=print: threads.submit(
            node.serve, address, keys, "a", answer, tell
        )
        is_over.set()


class Cable:
    """Forwards a port of its own to an address, and can be cut."""

    def __init__(self, target):
        self.target, self.ends = ("127.0.0.1", int(target.rpartition(":")[2])), []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.carried = bytearray()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, for_good=False):
        for end in [self.listener] * for_good + self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(self.target)
                self.ends += ends
                for direction in (ends, ends[::-1]):
                    threading.Thread(target=self._copy, args=direction, daemon=True).start()

    def _copy(self, source, destination):
        with suppress(OSError):
            while chunk := source.recv(65536):
                self.carried += chunk
                destination.sendall(chunk)


def wait_until(is_so):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_no_module_imports_flwr():
    """Its telemetry, its update checks and its installing of a server's code come with it."""
    imported = set()
    for path in Path(models_py.__path__[0]).rglob("*.py"):
        for statement in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(statement, ast.Import):
                imported |= {alias.name for alias in statement.names}
            elif isinstance(statement, ast.ImportFrom):
                imported.add(statement.module or "")
    packages = {name.partition(".")[0] for name in imported}
    assert "grpc" in packages and "flwr" not in packages


def test_a_node_that_starts_first_answers_large_requests_until_dismissed(address, keys, start_node):
    said = []
    running = start_node(address, tell=said.append)
    wait_until(lambda: said)
    with superlink(address, keys, ["a"], PATIENCE_SECONDS) as server:
        server.wait_for_nodes(print)
        assert server.exchange({"a": b"x" * 5_000_000}) == {"a": b"X" * 5_000_000}
        server.dismiss()
    running.result(PATIENCE_SECONDS)
    assert said == [f"Waiting for the SuperLink at {address}", "Joined as a"]


def test_keys_keep_the_formats_that_users_already_hold(keys):
    headers = {path.name: path.read_text().splitlines()[0] for path in keys.folder.iterdir()}
    assert headers == {
        "a.key": "-----BEGIN PRIVATE KEY-----",
        "a.pub": "-----BEGIN PUBLIC KEY-----",
        "superlink.crt": "-----BEGIN CERTIFICATE-----",
        "superlink.pem": "-----BEGIN PRIVATE KEY-----",
    }
    key = serialization.load_pem_private_key((keys.folder / "a.key").read_bytes(), None)
    assert isinstance(key.curve, ec.SECP256R1)
    assert (keys.folder / "a.key").stat().st_mode & 0o077 == 0
    with pytest.raises(WardhouseError, match=r"a\.key exists"):
        keys.make_node_key("a")


def test_unknown_nodes_and_other_superlinks_are_refused(tmp_path, address, keys, start_node):
    stranger = Keys(tmp_path / "stranger")
    stranger.make_node_key("a")
    stranger.make_certificate("127.0.0.1")
    with superlink(address, keys, ["a"], timeout=0.1) as server:
        with pytest.raises(WardhouseError, match="SuperLink is not the one"):
            start_node(address, keys=stranger).result(PATIENCE_SECONDS)
        with pytest.raises(WardhouseError, match="use the host name that it was made for"):
            start_node(address.replace("127.0.0.1", "localhost")).result(PATIENCE_SECONDS)
        shutil.copy(keys.folder / CERTIFICATE, stranger.folder)
        with pytest.raises(WardhouseError, match="does not know this key"):
            start_node(address, keys=stranger).result(PATIENCE_SECONDS)
        with pytest.raises(WardhouseError, match="a did not join"):
            server.wait_for_nodes(print)


def test_a_signature_holds_for_one_run_of_one_superlink(address, keys):
    certificate = keys.certificate()

    def status(name, challenge, signature):
        metadata = calls.Credentials(challenge, signature, b"process").metadata()
        call = channel.stream_stream(f"/{calls.SERVICE}/{name}")(iter(()), metadata=metadata)
        try:
            return next(call)
        except grpc.RpcError as error:
            return error.code().name

    def signed(certificate, challenge):
        return sign(keys.node_key("a"), certificate, challenge)

    with superlink(address, keys, ["a"], timeout=1) as server:
        earlier = server._challenge
    with (
        superlink(address, keys, ["a"], timeout=1),
        grpc.secure_channel(address, grpc.ssl_channel_credentials(certificate)) as channel,
    ):
        challenge = node._call(channel, calls.CHALLENGE, PATIENCE_SECONDS)
        for name in (calls.RELAY, calls.LEAVE):
            assert status(name, earlier, signed(certificate, earlier)) == "ABORTED"
            for wrong in (b"", signed(certificate, earlier), signed(b"another", challenge)):
                assert status(name, challenge, wrong) == "UNAUTHENTICATED"
        assert status(calls.RELAY, challenge, signed(certificate, challenge)) == calls.JOINED


def test_the_superlink_speaks_only_tls(address, keys):
    with superlink(address, keys, ["a"], timeout=1), grpc.insecure_channel(address) as channel:
        with pytest.raises(grpc.RpcError) as refusal:
            node._call(channel, calls.CHALLENGE, PATIENCE_SECONDS)
        assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE


def test_a_short_break_repeats_the_request_and_a_long_one_names_the_site(
    address, keys, start_node, monkeypatch
):
    asked = []

    def answer(request):
        asked.append(request)
        if len(asked) == 1:
            cable.cut()
        return request.upper()

    with superlink(address, keys, ["a"], PATIENCE_SECONDS) as server:
        cable = Cable(address)
        start_node(cable.address, answer)
        server.wait_for_nodes(print)
        assert server.exchange({"a": b"first request"}) == {"a": b"FIRST REQUEST"}
        assert server.exchange({"a": b"second"}) == {"a": b"SECOND"}
        assert asked == [b"first request", b"first request", b"second"]
        assert cable.carried and b"first request" not in cable.carried.lower()

        monkeypatch.setattr(link, "OUTAGE_SECONDS", 0.1)
        cable.cut(for_good=True)
        with pytest.raises(WardhouseError, match="a dropped out"):
            server.exchange({"a": b"third"})


def test_a_node_that_is_stopped_says_so_at_once(address, keys, start_node):
    def stop(request):
        raise StopNodeError

    with superlink(address, keys, ["a"], link.OUTAGE_SECONDS / 2) as server:
        start_node(address, stop)
        server.wait_for_nodes(print)
        with pytest.raises(WardhouseError, match="a dropped out"):
            server.exchange({"a": b"request"})


def test_a_second_node_with_one_key_waits_and_never_takes_over_a_run(address, keys, start_node):
    said = []
    with superlink(address, keys, ["a"], link.OUTAGE_SECONDS / 2) as server:
        cable = Cable(address)
        start_node(cable.address)
        server.wait_for_nodes(print)
        start_node(address, bytes.title, tell=said.append)
        wait_until(lambda: "Waiting for another node of a to leave" in said)
        assert server.exchange({"a": b"request"}) == {"a": b"REQUEST"}
        cable.cut(for_good=True)
        wait_until(lambda: "Joined as a" in said)
        with pytest.raises(WardhouseError, match="a dropped out"):
            server.exchange({"a": b"request"})


def test_a_silent_site_is_named(address, keys, start_node):
    may_answer = threading.Event()
    with superlink(address, keys, ["a"], PATIENCE_SECONDS) as server:
        start_node(address, lambda request: may_answer.wait(PATIENCE_SECONDS) and request)
        server.wait_for_nodes(print)
        server._timeout = 0.1
        with pytest.raises(WardhouseError, match=r"a did not answer within 0\.1 seconds"):
            server.exchange({"a": b"request"})
    may_answer.set()


def test_a_superlink_that_cannot_start_says_why(tmp_path, address, keys):
    def refused(reason, address=address, sites=("a",)):
        with pytest.raises(WardhouseError, match=reason), superlink(address, keys, sites, 1):
            pass

    for wrong in ("9092", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000", ":9092"):
        refused("is not an address", wrong)
    with superlink(address, keys, ["a"], timeout=1):
        refused("the port is in use")
    refused(r"b\.pub is missing", sites=["a", "b"])
    shutil.copy(keys.folder / "a.pub", keys.folder / "b.pub")
    refused("Two sites have the same key", sites=["a", "b"])
    shutil.copy(Keys(tmp_path / "other").make_certificate("127.0.0.1"), keys.folder)
    refused(r"superlink\.pem is not the key of superlink\.crt")
