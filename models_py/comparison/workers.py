"""Where a run's jobs are done."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from models_py.base import tether
from models_py.base.errors import WardhouseError, argument
from models_py.comparison.options import ComparisonOptions
from models_py.comparison.strategies import STRATEGIES
from models_py.comparison.task import Task


class RemoteWorkers(Protocol):
    """What `cluster.connect` gives."""

    def run(
        self, calls: Iterable[tuple], shared: Callable[[], list[object]]
    ) -> Iterator[tuple[int, Any]]: ...

    def sharing(self, folder: Path) -> AbstractContextManager: ...


# How many at once on this machine (None: by cores and size), or the cluster that does them.
Jobs: TypeAlias = int | RemoteWorkers | None

MOST_DEFAULT_JOBS = 4
# A job holds about three copies of its training rows. From this many values on, jobs go one at
# a time, and those that can use every core do.
LARGE_TASK_VALUES = 100_000_000


@dataclass(frozen=True)
class Workers:
    jobs: int
    threads: int  # for each job

    def run(self, calls: Iterable[tuple], in_order: bool = True) -> Iterator:
        """The results of joblib's delayed calls."""
        kind = "generator" if in_order else "generator_unordered"
        try:
            yield from Parallel(self.jobs, return_as=kind, batch_size=1, **tether.for_workers())(
                delayed(_limited)(self.threads, *call) for call in calls
            )
        except BrokenProcessPool:
            raise WardhouseError(
                "A fit was killed, probably for want of memory. Run it again with "
                f"{argument('jobs', 1)}: it resumes."
            ) from None


@dataclass(frozen=True)
class ClusterWorkers:
    cluster: RemoteWorkers
    task: Task

    def run(self, calls: Iterable[tuple], in_order: bool = True) -> Iterator:
        # A result that comes before its turn waits in `early`. In any order, it is always its turn.
        early, turn = {}, 0
        limited = ((_limited, (1, *call)) for call in calls)
        for position, result in self.cluster.run(limited, self._shared):
            early[position if in_order else turn] = result
            while turn in early:
                yield early.pop(turn)
                turn += 1

    def _shared(self) -> list[object]:
        return [*self.task.model_rows.values(), *filter(None, [self.task.sequences])]


def workers_for(task: Task, jobs: Jobs) -> Workers | ClusterWorkers:
    if not isinstance(jobs, int | None):
        return ClusterWorkers(jobs, task)
    is_large = task.features.size >= LARGE_TASK_VALUES
    jobs = jobs or (1 if is_large else min(cpu_count(), MOST_DEFAULT_JOBS))
    return Workers(jobs, max(cpu_count() // jobs, 1) if is_large else 1)


def with_access(
    jobs: Jobs, cache: Path | None, task: Task, settings: ComparisonOptions
) -> AbstractContextManager:
    """Sequences are read from the cache, and federations write their logs there."""
    is_federated = any(STRATEGIES[name].federation for name in settings.strategies)
    if isinstance(jobs, int | None) or cache is None or not (task.sequences or is_federated):
        return nullcontext()
    return jobs.sharing(cache)


def _limited(threads: int, work: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
    # BLAS sums depend on the number of threads, and results must not depend on --jobs.
    with threadpool_limits({"blas": 1, "openmp": threads}):
        return work(*args, **kwargs)
