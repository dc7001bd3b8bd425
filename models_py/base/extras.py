"""The optional parts of an installation."""

from importlib.util import find_spec

from models_py.base.errors import WardhouseError

EXTRA_OF = {
    "cryptography": "federated",
    "distributed": "cluster",
    "grpc": "federated",
    "igann": "deep",
    "lightgbm": "models",
    "onnxruntime": "models",
    "skops": "models",
    "torch": "deep",
}


def require_modules(needed_by: str, *modules: str) -> None:
    """The hint never installs by name: a package index may hold a stranger's `wardhouse`."""
    for module in modules:
        if not find_spec(module):
            extra = EXTRA_OF[module]
            raise WardhouseError(
                f'{needed_by} needs the {extra} extra: pip install -e ".[{extra}]" in '
                "Wardhouse's checkout. For a wheel or a git URL, see docs/install.md."
            )
