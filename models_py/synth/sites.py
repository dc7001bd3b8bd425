"""Synthetic sites for a workspace, never at the cost of a user's own files."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from models_py.base.terminal import show_progress
from models_py.base.workspace import Workspace
from models_py.sources.generated_sites import refuse_own_sites, write_generated_sites
from models_py.synth import DEFAULT_STAYS
from models_py.synth.course import Course
from models_py.synth.formats import FORMATS, format_named, refuse_foreign_folder, write_site

SITES_FOLDER = "synthetic"


def fill_workspace(
    workspace: Workspace,
    stays: int = DEFAULT_STAYS,
    seed: int = 0,
    formats: Iterable[str] | None = None,
) -> dict[str, Course]:
    """Write the sites and a `sites.yml` that lists them. Returns each site's ground truth."""
    refuse_own_sites(
        workspace,
        "Set WARDHOUSE_HOME to an empty folder for a synthetic workspace, or write only "
        "the raw files with `wardhouse synth --out DIR` and add them to it yourself.",
    )
    sites = _site_formats(formats)
    courses = write_sites(workspace.home / SITES_FOLDER, stays, seed, sites.values())
    write_generated_sites(workspace, _sites_yaml(sites))
    return courses


def write_sites(
    parent: Path, stays: int, seed: int, formats: Iterable[str] | None
) -> dict[str, Course]:
    """Write one folder per format (all of them, if none is named) under `parent`."""
    sites = _site_formats(formats)
    for site in sites:
        refuse_foreign_folder(parent / site)
    layouts = {site: format_named(name) for site, name in sites.items()}
    courses = {}
    for site, layout in show_progress(layouts.items(), len(sites), "Simulating"):
        profile = layout.profile
        if site != f"synthetic_{sites[site]}":  # a format's further sites have sicker patients
            profile = replace(profile, name=site, mean_severity=profile.mean_severity + 0.5)
        courses[site] = layout.simulate(stays, seed, profile)
    for site, name in show_progress(sites.items(), len(sites), "Writing"):
        write_site(courses[site], name, parent / site)
    return courses


def _site_formats(formats: Iterable[str] | None) -> dict[str, str]:
    return {
        f"synthetic_{name}" + (f"_{number}" if number > 1 else ""): name
        for name, count in Counter(formats or list(FORMATS)).items()
        for number in range(1, count + 1)
    }


def _sites_yaml(sites: dict[str, str]) -> str:
    lines = ["sites:"]
    for site, name in sites.items():
        lines += [f"  {site}:", f"    format: {name}", f"    path: {SITES_FOLDER}/{site}"]
        if mapping := format_named(name).mapping:
            lines.append(f"    mapping: {SITES_FOLDER}/{site}/{mapping}")
        # Real MIMIC-III and MIMIC-IV share patients; simulated sites never do.
        if others := [other for other in sites if other != site]:
            lines.append(f"    disjoint_from: [{', '.join(others)}]")
    return "\n".join(lines) + "\n"
