"""Small local sites, written from text."""

from textwrap import dedent

import duckdb

from models_py.base.workspace import Workspace
from models_py.sources.manifest import land_sites
from tests.support import write_sites


def write_extract(home, name, mapping, files):
    """Returns the site's entry in sites.yml."""
    for file, content in files.items():
        path = home / name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if callable(content):
            content(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    (home / f"{name}.yml").write_text(dedent(mapping), encoding="utf-8")
    return {"format": "local", "path": name, "mapping": f"{name}.yml"}


def land(home, mapping, files, **settings):
    """Read one site as a build would. Returns a function that queries its landed tables."""
    write_sites(home, {"ours": write_extract(home, "ours", mapping, files) | settings})
    workspace = Workspace.locate(home)
    db = duckdb.connect()
    for file in land_sites(workspace, 1, print)["files"]:
        db.read_parquet(str(workspace.landing / file["landed_file"])).to_view(file["source_table"])
    return lambda query: db.sql(query).fetchall()
