"""`wardhouse demo --real`, against a server of the test's own."""

import hashlib
import socket
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from types import SimpleNamespace

import pytest

from models_py.base.errors import WardhouseError
from models_py.sources.landing.formats import load_format
from models_py.sources.manifest import plan_sites
from models_py.sources.physionet.demos import DEMOS
from models_py.sources.physionet.download import download_tables
from tests.support import wardhouse

FILES = {
    "LICENSE.txt": b"terms",
    "icu/Stays.csv.gz": bytes(range(256)) * 3000,
    "LABS.csv": b"a,b\n1,2\n",
    "notes.csv": b"never read",
}
TABLES = ["stays", "labs"]


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def publish(folder, files):
    """Returns the checksum of the list of checksums."""
    listing = "".join(f"{sha256(content)} {name}\n" for name, content in files.items()).encode()
    for name, content in {**files, "SHA256SUMS.txt": listing}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return sha256(listing)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(root=tmp_path / "served", asked=[], hangs_up=False)
    state.pinned = publish(state.root, FILES)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            state.asked.append(self.path)

        def log_error(self, *_):
            """It would land in the command's output."""

        def copyfile(self, source, target):
            target.write(source.read(300_000 if state.hangs_up else -1))

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=state.root)) as listening:
        state.url = f"http://127.0.0.1:{listening.server_port}"
        Thread(target=listening.serve_forever, args=[0.01]).start()
        yield state
        listening.shutdown()


def test_only_needed_files_are_fetched_and_only_once(server, tmp_path):
    folder = tmp_path / "got"
    download_tables(server.url, folder, TABLES, server.pinned)
    expected = files_in(server.root)
    del expected["notes.csv"]
    assert files_in(folder) == expected

    server.asked.clear()
    (folder / "LABS.csv").write_bytes(b"damaged")
    download_tables(server.url, folder, TABLES, server.pinned)
    assert server.asked == ["/LABS.csv"]
    assert files_in(folder) == expected


def test_a_transfer_cut_short_leaves_no_file_and_the_next_completes(server, tmp_path):
    folder, server.hangs_up = tmp_path / "got", True
    with pytest.raises(WardhouseError, match=r"Stays\.csv\.gz arrived with a wrong checksum"):
        download_tables(server.url, folder, TABLES, server.pinned)
    assert list(files_in(folder)) == ["LICENSE.txt"]
    server.hangs_up = False
    download_tables(server.url, folder, TABLES, server.pinned)
    assert files_in(folder)["icu/Stays.csv.gz"] == FILES["icu/Stays.csv.gz"]


def test_a_changed_file_is_refused_even_with_a_list_to_match(server, tmp_path):
    publish(server.root, FILES | {"LABS.csv": b"a,b\n1,3\n"})
    with pytest.raises(WardhouseError, match="not the list of checksums"):
        download_tables(server.url, tmp_path / "got", TABLES, server.pinned)


@pytest.mark.parametrize("name", ["../labs.csv", "a/../../labs.csv", "..\\labs.csv", "C:labs.csv"])
def test_a_listed_name_cannot_leave_the_folder(server, tmp_path, name):
    (server.root / "SHA256SUMS.txt").write_text(f"{sha256(b'')} {name}\n")
    with pytest.raises(WardhouseError, match="not the list of checksums"):
        download_tables(server.url, tmp_path / "got", ["labs"], None)
    assert server.asked == ["/SHA256SUMS.txt"]


def test_no_server_or_no_file_is_one_line(server, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for mirror in (f"http://127.0.0.1:{silent.getsockname()[1]}", server.url, "no address"):
            result = wardhouse("demo", "--real", "--mirror", mirror, home=tmp_path)
            assert result.exit_code
            assert result.output.splitlines()[-1].startswith(f"Error: Cannot download {mirror}/")
    assert not (tmp_path / "sites.yml").exists()


def test_a_users_sites_are_left_alone(server, tmp_path):
    (tmp_path / "sites.yml").write_text("sites: {}")
    result = wardhouse("demo", "--real", "--mirror", server.url, home=tmp_path)
    assert "left alone" in result.output
    assert server.asked == []


def test_the_command_credits_the_demos_and_builds_on_them(server, tmp_path, monkeypatch):
    for name, demo in DEMOS.items():
        tables = {f"{table.upper()}.csv": b"" for table in load_format(name).tables}
        pinned = publish(server.root / demo.address, tables)
        monkeypatch.setitem(DEMOS, name, replace(demo, checksums_sha256=pinned))

    # The files are empty, so the build stops once it has found every table.
    def build(workspace, *_):
        releases = (site.row["release"] for site in plan_sites(workspace).sites.values())
        raise WardhouseError(" ".join(releases))

    monkeypatch.setattr("models_py.warehouse.dbt_command.run_build", build)
    output = wardhouse("demo", "--real", "--mirror", f"{server.url}/", home=tmp_path / "new").output
    assert output.endswith("Error: 2.2 1.4 2.0.1\n")
    assert "Open Database License" in output
    assert output.count("doi:10.13026/") == 3
