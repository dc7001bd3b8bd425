"""The formats a course can be written in. A new format is one writer and one entry here."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.files import writing_to
from models_py.base.workspace import SYNTHETIC_MARKER
from models_py.synth import profiles
from models_py.synth.course import Course
from models_py.synth.formats import aumc, clif, eicu, hirid, local, omop
from models_py.synth.formats.mimic import mimic_iii, mimic_iv, mimic_iv_ed
from models_py.synth.profiles import Profile
from models_py.synth.simulation import simulate
from models_py.synth.simulation.emergency import simulate_visits


class SyntheticFormat(NamedTuple):
    write: Callable[[Course, Path], None]
    profile: Profile  # of the site that `wardhouse synth` makes in this format
    mapping: str | None = None  # the mapping file that the writer puts in the folder
    simulate: Callable[[int, int, Profile], Course] = simulate
    setting: str = "icu"


FORMATS = {
    "mimic_iv": SyntheticFormat(mimic_iv.write, profiles.TEACHING),
    "mimic_iii": SyntheticFormat(mimic_iii.write, profiles.REFERRAL),
    "eicu": SyntheticFormat(eicu.write, profiles.COMMUNITY),
    "local": SyntheticFormat(local.write, profiles.MUNICIPAL, mapping=local.MAPPING),
    "omop": SyntheticFormat(omop.write, profiles.REGIONAL),
    "clif": SyntheticFormat(clif.write, profiles.NETWORK, simulate=clif.simulate_with_its_ids),
    "mimic_iv_ed": SyntheticFormat(
        mimic_iv_ed.write, profiles.EMERGENCY, simulate=simulate_visits, setting="ed"
    ),
    "hirid": SyntheticFormat(hirid.write, profiles.UNIVERSITY),
    "aumc": SyntheticFormat(aumc.write, profiles.POSTOPERATIVE),
}

MARKER_TEXT = """\
The files in this folder are SYNTHETIC. Wardhouse simulated them; they describe no real patient.
Use them to try and test software. They support no clinical or scientific conclusion.
`wardhouse synth` may overwrite any folder that holds this file.
"""


def format_named(name: str) -> SyntheticFormat:
    if name not in FORMATS:
        raise unknown_name("format", name, FORMATS)
    return FORMATS[name]


def write_site(course: Course, format_name: str, folder: Path) -> None:
    """Write `course` to `folder` in a database's native layout, marked as synthetic."""
    write = format_named(format_name).write
    refuse_foreign_folder(folder)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # First, so that an interrupted run leaves a folder that the next one may overwrite.
        (folder / SYNTHETIC_MARKER).write_text(MARKER_TEXT, encoding="utf-8")
        write(course, folder)


def refuse_foreign_folder(folder: Path) -> None:
    """Raise unless `folder` is new, empty, or one that holds synthetic data."""
    if not folder.exists() or (folder / SYNTHETIC_MARKER).exists():
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise WardhouseError(
            f"{folder} is in use and has no {SYNTHETIC_MARKER}, so it may hold real data. "
            "Move it away, or write elsewhere with `wardhouse synth --out DIR`."
        )
