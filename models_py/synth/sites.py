"""Synthetic sites for a workspace, never at the cost of a user's own files."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from models_py.base.terminal import show_progress
from models_py.base.workspace import Workspace
from models_py.sources.generated_sites import refuse_own_sites, write_generated_sites
from models_py.synth import DEFAULT_STAYS
from models_py.synth.course import Course
from models_py.synth.formats import FORMATS, format_named, refuse_foreign_folder, write_site
from models_py.synth.profiles import Profile

SITES_FOLDER = "synthetic"


class SitePlan(NamedTuple):
    format: str
    stays: int
    profile: Profile

    def simulate(self, seed: int) -> Course:
        return format_named(self.format).simulate(self.stays, seed, self.profile)


def usual_plans(stays: int, formats: Iterable[str] | None) -> dict[str, SitePlan]:
    """One site per format (all of them, if none is named), with the format's own profile."""
    plans = {}
    for name, count in Counter(formats or list(FORMATS)).items():
        first = format_named(name).profile
        plans[f"synthetic_{name}"] = SitePlan(name, stays, first)
        for site in (f"synthetic_{name}_{number}" for number in range(2, count + 1)):
            sicker = replace(first, name=site, mean_severity=first.mean_severity + 0.5)
            plans[site] = SitePlan(name, stays, sicker)
    return plans


def fill_workspace(
    workspace: Workspace,
    stays: int = DEFAULT_STAYS,
    seed: int = 0,
    formats: Iterable[str] | None = None,
) -> dict[str, Course]:
    """Write the sites and a `sites.yml` that lists them. Returns each site's ground truth."""
    return fill_as_planned(workspace, usual_plans(stays, formats), seed)


def fill_as_planned(
    workspace: Workspace, plans: Mapping[str, SitePlan], seed: int
) -> dict[str, Course]:
    refuse_own_sites(
        workspace,
        "Set WARDHOUSE_HOME to an empty folder for a synthetic workspace, or write only "
        "the raw files with `wardhouse synth --out DIR` and add them to it yourself.",
    )
    courses = _write_as_planned(workspace.home / SITES_FOLDER, plans, seed)
    write_generated_sites(workspace, _sites_yaml(plans))
    return courses


def write_sites(
    parent: Path, stays: int, seed: int, formats: Iterable[str] | None
) -> dict[str, Course]:
    """Write one folder per format (all of them, if none is named) under `parent`."""
    return _write_as_planned(parent, usual_plans(stays, formats), seed)


def _write_as_planned(parent: Path, plans: Mapping[str, SitePlan], seed: int) -> dict[str, Course]:
    for site in plans:
        refuse_foreign_folder(parent / site)
    courses = {
        site: plan.simulate(seed)
        for site, plan in show_progress(plans.items(), len(plans), "Simulating")
    }
    for site, plan in show_progress(plans.items(), len(plans), "Writing"):
        write_site(courses[site], plan.format, parent / site)
    return courses


def _sites_yaml(plans: Mapping[str, SitePlan]) -> str:
    lines = ["sites:"]
    for site, plan in plans.items():
        lines += [f"  {site}:", f"    format: {plan.format}", f"    path: {SITES_FOLDER}/{site}"]
        if mapping := format_named(plan.format).mapping:
            lines.append(f"    mapping: {SITES_FOLDER}/{site}/{mapping}")
        # Real MIMIC-III and MIMIC-IV share patients; simulated sites never do.
        if others := [other for other in plans if other != site]:
            lines.append(f"    disjoint_from: [{', '.join(others)}]")
    return "\n".join(lines) + "\n"
