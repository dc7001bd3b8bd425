"""Reach a scheduler, or say in a line why not."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from distributed import Client, Security
from distributed.versions import VersionMismatchWarning

from models_py.base.errors import ClusterError

CONNECT_SECONDS = 10
FILES = ("ca_file", "cert")  # the key can be in the certificate's file


@contextmanager
def client_at(address: str) -> Iterator[Client]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", VersionMismatchWarning)  # Cluster.check says it in a line
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            security = Security(require_encryption=True) if address.startswith("tls") else None
            if security and not all(map(security.get_tls_config_for_role("client").get, FILES)):
                raise ClusterError(
                    "tls:// needs DASK_DISTRIBUTED__COMM__TLS__CA_FILE, and the same with "
                    "CLIENT__CERT and CLIENT__KEY in place of CA_FILE."
                )
            client = Client(address, timeout=CONNECT_SECONDS, security=security)
        except (OSError, ImportError, OverflowError) as error:
            # Dask puts its connector's repr, which ends in ">: ", before the cause.
            cause = " ".join(str(error.__cause__ or error).split()).rpartition(">: ")[2]
            raise ClusterError(f"No Dask scheduler could be used at {address}: {cause}") from None
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=CONNECT_SECONDS)
