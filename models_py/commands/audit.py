"""`wardhouse audit`."""

from typing import Annotated

import typer

from models_py.base.errors import unknown_name


def audit(
    task: Annotated[
        str | None, typer.Option(help="Check this task for look-ahead instead.")
    ] = None,
    site: Annotated[str | None, typer.Option(help="Only this site.")] = None,
    stays: Annotated[int, typer.Option(min=1, help="With --task: patients per site.")] = 1000,
) -> None:
    """Show what became of the raw rows, what each site lacks, and units that look wrong."""
    from models_py.warehouse.store import Store

    store = Store()
    sites = store.arrow("core.sites")["site"].to_pylist()
    if site is not None and site not in sites:
        raise unknown_name("site", site, sites)
    chosen = sites if site is None else [site]
    if task is None:
        from models_py.warehouse.audit.data_quality import print_data_quality

        print_data_quality(store, chosen)
    else:
        from models_py.base.terminal import show_progress
        from models_py.warehouse.audit.look_ahead import audit_task
        from models_py.warehouse.audit.summary import report_look_ahead

        report_look_ahead(*audit_task(store, task, chosen, stays, show_progress))
