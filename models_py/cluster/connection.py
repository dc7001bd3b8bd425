"""A Dask cluster that has been checked, and is never waited for in vain."""

import pickle
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import Client, Future, KilledWorker

from models_py.base.errors import ClusterError
from models_py.cluster.address import refuse_unsafe
from models_py.cluster.jobs import Call, do, pack, unmet_on_worker, unpack
from models_py.cluster.needs import Needs, software

WORKER_SECONDS = 30  # for one to start, or to be restarted
ANSWER_SECONDS = 120
JOBS_A_WORKER = 3  # sent ahead; each holds the positions of its rows


class Cluster:
    def __init__(self, client: Client, address: str, trusted_network: bool) -> None:
        self.client, self.address, self.trusted_network = client, address, trusted_network
        self.needs = Needs(software())
        # By id(), as tables are not hashable. Each is kept, so that its id is not used again.
        self._sent: dict[int, tuple[object, Future]] = {}

    def check(self) -> None:
        workers = self.workers()
        with self._importing(f"The scheduler {self.address}"):
            problem = self._ask(self.client.run_on_scheduler, Needs(software()).unmet)
        if problem:
            raise ClusterError(f"The scheduler {self.address} {problem}")
        problems = self._ask(
            self.client.run, unmet_on_worker, self.needs, workers=workers, on_error="return"
        )
        for worker, problem in problems.items():
            with self._importing(f"The worker {worker}"):
                if isinstance(problem, Exception) and not isinstance(problem, OSError):
                    raise problem
            if isinstance(problem, str):
                raise ClusterError(f"The worker {worker} {problem}")

    def workers(self) -> list[str]:
        """Those that can work. One that is paused for want of memory may stay so for ever."""
        deadline = time.monotonic() + WORKER_SECONDS
        while time.monotonic() < deadline:
            scheduler = self._ask(lambda: self.client.scheduler.identity())
            # An address on loopback can be a tunnel, or one of a scheduler's several.
            refuse_unsafe(scheduler["address"], self.trusted_network)
            workers = scheduler["workers"]
            for address in workers:
                refuse_unsafe(address, self.trusted_network, "a worker")
            if able := [address for address, worker in workers.items() if _is_able(worker)]:
                return able
            time.sleep(0.2)
        raise ClusterError(
            f"The scheduler {self.address} has had no running worker for {WORKER_SECONDS} s. "
            f"Start one with `dask worker {self.address} --nthreads 1 --memory-limit 0`."
        )

    @contextmanager
    def sharing(self, folder: Path) -> Iterator[None]:
        """Meanwhile, only workers that can write to this very folder are accepted."""
        try:
            folder.mkdir(exist_ok=True)
            marker = tempfile.NamedTemporaryFile(dir=folder, prefix="cluster-")  # noqa: SIM115
        except OSError as error:
            raise ClusterError(f"Cannot write to {folder}: {error.strerror}.") from None
        before, self.needs = self.needs, replace(self.needs, marker=Path(marker.name))
        try:
            with marker:
                self.check()
                yield
        finally:
            self.needs = before

    def run(
        self, calls: Iterable[Call], shared: Callable[[], Sequence[object]] = tuple
    ) -> Iterator[tuple[int, Any]]:
        """Each call's position and result, as they finish. What `shared` lists is sent once."""
        waiting = enumerate(calls)
        running: dict[Future, int] = {}
        finished: SimpleQueue[Future] = SimpleQueue()
        try:
            while True:
                room = max(JOBS_A_WORKER * len(self.workers()) - len(running), 0)
                for position, call in islice(waiting, room):
                    running[future := self._submit(call, shared())] = position
                    future.add_done_callback(finished.put)
                if not running:
                    return
                with suppress(Empty):
                    future = finished.get(timeout=1)
                    yield running.pop(future), unpack(self._outcome(future))
        finally:
            for future in running:
                future.release()

    def _submit(self, call: Call, shared: Sequence[object]) -> Future:
        still_shared = set(map(id, shared))
        self._sent = {key: sent for key, sent in self._sent.items() if key in still_shared}
        packed, used = pack(call, shared)
        return self._task("job", do, self.needs, packed, *map(self._sent_once, used))

    def _sent_once(self, value: object) -> Future:
        if id(value) not in self._sent:
            # As a task, which the scheduler keeps: scattered data dies with its worker.
            future = self._task("rows", pickle.loads, cloudpickle.dumps(value))
            self._sent[id(value)] = value, future
        _, future = self._sent[id(value)]
        return future

    def _task(self, kind: str, work: Callable[..., Any], *arguments: object) -> Future:
        if self.client.status != "running":
            raise self._lost()
        return self.client.submit(work, *arguments, key=f"{kind}-{uuid4().hex}")

    def _outcome(self, future: Future, patience: float = WORKER_SECONDS) -> bytes:
        try:
            return future.result(timeout=patience)
        except TimeoutError:  # it is large, or its worker died before handing it over
            self.workers()
            return self._outcome(future, 2 * patience)
        except KilledWorker:
            raise ClusterError(
                "A job killed every worker that tried it, probably for want of memory. Give each "
                "worker more, and run the same command again."
            ) from None
        except (CancelledError, OSError):
            raise self._lost() from None
        except Exception as error:  # a job returns its own errors, so this one never started
            raise _cannot_import("A worker", error) from None

    def _ask(self, question: Callable[..., Any], *arguments: object, **options: object) -> Any:
        if self.client.status != "running":
            raise self._lost()
        try:
            return self.client.sync(
                question, *arguments, callback_timeout=ANSWER_SECONDS, **options
            )
        except (CancelledError, OSError):
            raise self._lost() from None

    @contextmanager
    def _importing(self, who: str) -> Iterator[None]:
        try:
            yield
        except ClusterError:
            raise
        except Exception as error:
            raise _cannot_import(who, error) from None

    def _lost(self) -> ClusterError:
        return ClusterError(
            f"The cluster at {self.address} stopped answering. Run the same command again once it "
            "is back."
        )


def _cannot_import(who: str, error: Exception) -> ClusterError:
    return ClusterError(
        f"{who} cannot run this Wardhouse ({type(error).__name__}: {error}). Install the same "
        "versions there, and restart it."
    )


def _is_able(worker: dict) -> bool:
    is_busy = worker["metrics"].get("task_counts", {}).get("executing")
    return worker["status"] == "running" or bool(is_busy)
