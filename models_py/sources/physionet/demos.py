"""Which demos there are, and a workspace that lists them."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from models_py.base.errors import argument
from models_py.base.terminal import Tell
from models_py.base.workspace import Workspace
from models_py.sources.generated_sites import refuse_own_sites, write_generated_sites
from models_py.sources.landing.formats import load_format
from models_py.sources.physionet.download import download_tables

TERMS = (
    "These data are under the Open Database License 1.0, in each folder's LICENSE.txt. Wherever "
    "you use them, cite them and PhysioNet (Goldberger et al., Circulation 2000)."
)


@dataclass(frozen=True)
class Demo:
    address: str  # below PhysioNet's folder of files
    credit: str
    checksums_sha256: str | None  # of its SHA256SUMS.txt; without it, the server's is trusted

    @property
    def folder(self) -> Path:
        """Within a workspace."""
        return Path("physionet", self.address)


# By format.
DEMOS = {
    "mimic_iv": Demo(
        address="mimic-iv-demo/2.2",
        credit="MIMIC-IV demo 2.2, Johnson et al., doi:10.13026/dp1f-ex47",
        checksums_sha256="19dfd55fac45035ba8e9f4c7e59180ee5184e877504f098e517a434d2646366a",
    ),
    "mimic_iii": Demo(
        address="mimiciii-demo/1.4",
        credit="MIMIC-III demo 1.4, Johnson, Pollard and Mark, doi:10.13026/C2HM2Q",
        checksums_sha256=None,
    ),
    "eicu": Demo(
        address="eicu-crd-demo/2.0.1",
        credit="eICU demo 2.0.1, Johnson et al., doi:10.13026/4mxk-na84",
        checksums_sha256="eadde92e7e73248ce1c70e99fa8499c61c7239d6e7b32d1b4cf4746814870e21",
    ),
}


def download_demos(workspace: Workspace, mirror: str, tell: Tell) -> None:
    """Download what is missing, and write a `sites.yml` that lists the demos."""
    refuse_own_sites(workspace, f"Name an empty folder with {argument('home')}.")
    tell(TERMS)
    sites = {}
    for name, demo in DEMOS.items():
        tell(f"  {demo.credit}")
        url, folder = f"{mirror.rstrip('/')}/{demo.address}", workspace.home / demo.folder
        download_tables(url, folder, load_format(name).tables, demo.checksums_sha256)
        sites[f"{name}_demo"] = {"format": name, "path": demo.folder.as_posix()}
    write_generated_sites(workspace, yaml.safe_dump({"sites": sites}, sort_keys=False))
