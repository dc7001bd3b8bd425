"""Wardhouse: from raw ICU databases to a cross-hospital test of a prediction model."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from models_py.warehouse.store import Store

__all__ = ["Store"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that commands start without loading DuckDB.
    if name == "Store":
        from models_py.warehouse.store import Store

        return Store
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
