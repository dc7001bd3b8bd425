"""Each fault of a cluster gets one line."""

import socket
from dataclasses import replace

import pytest

from models_py.base.errors import ClusterError
from models_py.cluster import connect
from models_py.cluster.address import refuse_unsafe
from tests.support import needs_modules, wardhouse

OPEN = ["tcp://192.0.2.1:8786", "node.invalid:8786", "tcp://[2001:db8::1]:1", "0.0.0.0:8786"]


@pytest.mark.parametrize("address", [*OPEN, "tcp://127.0.0.1.invalid:1", "localhost.invalid:1"])
def test_an_open_address_needs_a_trusted_network(address):
    with pytest.raises(ClusterError, match="without encryption"):
        refuse_unsafe(address, trusted_network=False)
    refuse_unsafe(address, trusted_network=True)


@pytest.mark.parametrize("address", ["", "node", "ws://localhost:1", "tls://a:1/tcp://b:1"])
def test_other_kinds_of_address_are_refused(address):
    with pytest.raises(ClusterError, match="neither tls"):
        refuse_unsafe(address, trusted_network=True)


def test_commands_refuse_before_they_connect(monkeypatch, tmp_path):
    monkeypatch.setattr("models_py.base.extras.find_spec", lambda name: None)  # nothing can connect
    for command in (["build"], ["study", "complexity"]):
        refused = wardhouse(*command, "--scheduler", OPEN[0], home=tmp_path)
        assert refused.exit_code and "--trusted-network" in refused.output
    for safe in ("tls://node.invalid:1", "localhost:1", "tcp://[::1]:1"):
        assert "cluster extra" in wardhouse("build", "--scheduler", safe, home=tmp_path).output


def test_no_scheduler_and_no_certificates(monkeypatch):
    needs_modules("distributed")
    monkeypatch.setattr("models_py.cluster.client.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ClusterError, match="No Dask scheduler"), connect(place):
            pass
        with pytest.raises(ClusterError, match="CA_FILE"), connect(f"tls://{place}"):
            pass


def test_no_workers_and_then_a_scheduler_that_dies(bare_scheduler, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("models_py.cluster.connection.WORKER_SECONDS", 0.5)
        with (
            pytest.raises(ClusterError, match="no running worker"),
            connect(bare_scheduler.address),
        ):
            pass

    def calls():
        yield abs, (-1,)
        bare_scheduler.scheduler.kill()
        yield abs, (-2,)

    bare_scheduler.add_worker()
    monkeypatch.setattr("models_py.cluster.client.CONNECT_SECONDS", 3)
    with connect(bare_scheduler.address) as cluster, pytest.raises(ClusterError, match="stopped"):
        list(cluster.run(calls()))


def test_a_worker_that_differs_does_no_job(cluster, tmp_path):
    needs = cluster.needs
    assert "--nworkers 4 --nthreads 1" in needs.unmet(threads=4)
    faults = {
        r"numpy \S+ \(0.1 here\), absent missing \(1 here\)": replace(
            needs, software=needs.software | {"numpy": "0.1", "absent": "1"}
        ),
        "at the same path": replace(needs, marker=tmp_path / "seen by no worker"),
    }
    for message, cluster.needs in faults.items():
        with pytest.raises(ClusterError, match=message):
            cluster.check()
        with pytest.raises(ClusterError, match=message):  # as one that joins later
            list(cluster.run([(abs, (-1,))]))


def test_a_failing_job_leaves_its_values_out_of_the_logs(cluster, processes):
    with pytest.raises(ValueError, match="patient-7"):
        list(cluster.run([(int, ("patient-7",))]))
    assert "patient-7" not in (processes.folder / "log").read_text()
