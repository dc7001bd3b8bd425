"""Fits and builds on a Dask cluster. Dask is imported only when a scheduler is named."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from models_py.base.errors import argument
from models_py.base.extras import require_modules
from models_py.cluster.address import refuse_unsafe

if TYPE_CHECKING:
    from models_py.cluster.connection import Cluster


@contextmanager
def connect(address: str, trusted_network: bool = False) -> Iterator["Cluster"]:
    """The cluster at a scheduler's address, checked. It can be given wherever `jobs` is taken."""
    refuse_unsafe(address, trusted_network)
    require_modules(argument("scheduler"), "distributed")
    from models_py.cluster.client import client_at
    from models_py.cluster.connection import Cluster

    with client_at(address) as client:
        cluster = Cluster(client, address, trusted_network)
        cluster.check()
        yield cluster
