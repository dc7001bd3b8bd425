"""A build with one site per worker.

Workers only save work. An ordinary `dbt build` comes last, and keeps a worker's rows only where
their fingerprint is the one it would have given them.
"""

import shutil
from collections.abc import Sequence

from models_py.base.terminal import Tell
from models_py.base.workspace import Workspace
from models_py.cluster.connection import Cluster
from models_py.cluster.shard import build_shard
from models_py.cluster.stamps import last_built, record_built, stamps_of
from models_py.cluster.tables import built_sites, create_records, gather, opened
from models_py.sources.manifest import plan_sites
from models_py.warehouse.dbt_command import run_build
from models_py.warehouse.file import FORMAT_VERSION, format_of
from models_py.warehouse.user_project import follow_upgrade


def build_on_cluster(
    workspace: Workspace, cluster: Cluster, select: Sequence[str], tell: Tell
) -> None:
    follow_upgrade(workspace.project)
    plan = plan_sites(workspace)
    stamps, before = stamps_of(workspace, plan, select), last_built(workspace)
    with opened(workspace) as db:
        is_other_format = format_of(db) != FORMAT_VERSION
    if is_other_format:  # any build converts the records, and this is the shortest
        run_build(workspace, ["wardhouse.core.sites"])
    with opened(workspace) as db:
        create_records(db)
        shutil.rmtree(workspace.shards, ignore_errors=True)
        unchanged = {site for site in built_sites(db) if stamps.get(site) == before.get(site)}
    # The largest first, since the build ends with its last site.
    sites = sorted(plan.sites.keys() - unchanged, key=lambda name: -plan.sites[name].raw_bytes)
    calls = [(build_shard, (workspace, site, stamps[site], select)) for site in sites]
    tell(f"Sites for the workers: {', '.join(sites) or 'none, as nothing has changed'}")
    shards = []
    try:
        # While it is open to read, no other build can change what the workers copy.
        with opened(workspace, read_only=True), cluster.sharing(workspace.shards):
            for _, shard in cluster.run(calls):
                shards.append(shard)
                rest = f"the rest is left to this machine, after: {shard.failure}"
                tell(f"{shard.site}: {rest if shard.failure else 'done'}")
        changed = gather(workspace, [shard for shard in shards if shard.relations], len(stamps))
    finally:
        shutil.rmtree(workspace.shards, ignore_errors=True)
    tell(f"Sites with new rows: {', '.join(sorted(changed)) or 'none'}")
    run_build(workspace, select)
    record_built(workspace, stamps)
