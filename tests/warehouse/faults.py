"""Run dbt or the landing in a child process, with a fault prepared for it."""

import multiprocessing
import os
import resource
import shutil
import signal
from functools import partial

from models_py.base.errors import exit_on_error
from models_py.base.workspace import Workspace
from models_py.warehouse.dbt_command import dbt_env

FILES = ("warehouse.duckdb", "warehouse.duckdb.wal")


def dbt(home, *arguments, fault=None, **env):
    """The exit code and the output."""
    quiet = ["--no-use-colors", "--no-write-json", "--log-level-file=none"]
    return _in_child(home, partial(_dbt, [*arguments, *quiet]), fault, env)


def land(home, fault):
    return _in_child(home, _land, fault, {})


def fill_disk_at(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def die_writing_at(size):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    fill_disk_at(size)


def keep_crash_images(folder):
    """Copy the files as a kill would leave them: after each write, and halfway through it."""
    from models_py.dbt_plugin import AdvisingCursor

    home, execute = Workspace.locate().home, AdvisingCursor.execute
    log_sizes = [0]

    def execute_and_copy(cursor, *arguments):
        result = execute(cursor, *arguments)
        log = home / FILES[1]
        if log.exists() and (size := log.stat().st_size) > log_sizes[-1]:
            for kept in ((log_sizes[-1] + size) // 2, size):
                image = folder / f"{kept:012}"
                copy_warehouse(home, image)
                os.truncate(image / log.name, kept)
            log_sizes.append(size)
        return result

    AdvisingCursor.execute = execute_and_copy


def copy_warehouse(source, target):
    target.mkdir(exist_ok=True)
    for name in FILES:
        shutil.copy(source / name, target)


def _in_child(home, work, fault, env):
    # Forked from a process that has imported dbt, which is most of a small build's time.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["dbt.cli.main", "models_py.dbt_plugin"])
    env = dbt_env(Workspace.locate(home)) | env
    child = context.Process(target=_run, args=(home, work, fault, env))
    child.start()
    child.join()
    return child.exitcode, (home / "output.txt").read_text(encoding="utf-8")


def _run(home, work, fault, env):
    os.chdir(home)
    os.environ.update(env)
    with (home / "output.txt").open("wb") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    if fault:
        fault()
    work()


def _dbt(arguments):
    from dbt.cli.main import cli

    cli(arguments, prog_name="dbt")


def _land():
    from models_py.sources.manifest import land_sites

    with exit_on_error():
        land_sites(Workspace.locate(), 1, print)
