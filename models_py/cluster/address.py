"""Which addresses patient rows may be sent to."""

import re
from ipaddress import ip_address

from models_py.base.errors import ClusterError, argument

ADDRESS = re.compile(r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}")


def refuse_unsafe(address: str, trusted_network: bool, whose: str = "the scheduler") -> None:
    """Decided from the text alone: what a name resolves to can change."""
    if not (parts := ADDRESS.fullmatch(address)):
        raise ClusterError(
            f"The address of {whose}, '{address}', is neither tls://HOST:PORT nor tcp://HOST:PORT."
        )
    if not (parts["scheme"] == "tls" or trusted_network or _is_loopback(parts["host"])):
        raise ClusterError(
            f"The address of {whose}, {address}, is open to the network without encryption: "
            "others could read patient rows and run code there. Use tls://, or --host 127.0.0.1 "
            f"on one machine, or add {argument('trusted_network', True)}."
        )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
