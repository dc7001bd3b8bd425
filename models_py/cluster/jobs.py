"""A job as it travels, and what a worker does with it."""

import io
import pickle
from collections.abc import Callable, Sequence
from traceback import format_exc
from typing import Any

import cloudpickle
from distributed import Worker, get_worker

from models_py.base.errors import ClusterError
from models_py.cluster.needs import Needs

Call = tuple[Callable[..., Any], tuple]


def pack(call: Call, shared: Sequence[object]) -> tuple[bytes, list[object]]:
    """The call without any of `shared`, and those of them that it needs."""
    ids = set(map(id, shared))
    used: list[object] = []

    # pickle stores what persistent_id() returns in place of the object: here, its place in `used`.
    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if id(value) not in ids:
                return None
            used.append(value)
            return len(used) - 1

    file = io.BytesIO()
    Pickler(file).dump(call)
    return file.getvalue(), used


def do(needs: Needs, packed: bytes, *used: object) -> bytes:
    """Errors are returned: Dask would log them with their arguments, which are patient rows."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, position: int) -> object:
            return used[position]

    worker = get_worker()
    # Asked with each job, because workers can join at any time.
    if problem := unmet_on_worker(needs, worker):
        return cloudpickle.dumps((None, ClusterError(f"The worker {worker.address} {problem}")))
    try:
        work, arguments = Unpickler(io.BytesIO(packed)).load()
        return cloudpickle.dumps((work(*arguments), None))
    except Exception as error:
        error.add_note(f"On the worker {worker.address}:\n{format_exc()}")
        return cloudpickle.dumps((None, error))


def unpack(outcome: bytes) -> Any:
    result, error = pickle.loads(outcome)
    if error:
        raise error
    return result


def unmet_on_worker(needs: Needs, dask_worker: Worker) -> str | None:
    """Dask passes the worker to a parameter of exactly this name."""
    return needs.unmet(dask_worker.state.nthreads)


def is_abandoned() -> bool:
    """Whether the command that sent the running job has ended. Dask cannot interrupt a job."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"
