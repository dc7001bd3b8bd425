"""A site can fix its definition of sepsis, whatever share of its treated stays is cultured."""

import pytest

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace
from models_py.sources.sites import read_sites
from models_py.synth.sites import write_sites as simulate_sites
from models_py.warehouse.store import Store
from tests.support import build, rows, write_sites
from tests.warehouse.omop_traps import drug, measured, omop_stay
from tests.warehouse.traps import Trap, write_traps

BLOOD_CULTURE = 4107893


def test_the_setting_overrules_the_share(tmp_path):
    treated = {"drug_exposure": [drug("Ceftriaxone", 10)]}
    cultured = treated | {"measurement": [measured(BLOOD_CULTURE, None)]}
    for folder, raw in {"all": cultured, "none": treated}.items():
        write_traps(tmp_path / folder, "omop", [Trap("", raw)], omop_stay)
    sites = {
        "all": {"path": "all"},
        "all_fixed": {"path": "all", "sepsis_definition": "antibiotics_only"},
        "none": {"path": "none"},
        "none_fixed": {"path": "none", "sepsis_definition": "sepsis3"},
    }
    write_sites(tmp_path, {name: {"format": "omop", **site} for name, site in sites.items()})
    build(tmp_path, "--select", "+sepsis_definitions", "--indirect-selection", "empty")
    query = "select site, cultured_share, definition from derived.sepsis_definitions order by site"
    assert rows(Store(tmp_path), query) == [
        ("all", 1, "sepsis3"),
        ("all_fixed", 1, "antibiotics_only"),
        ("none", 0, "antibiotics_only"),
        ("none_fixed", 0, "sepsis3"),
    ]


def test_the_task_takes_the_definition_that_every_site_supports(tmp_path):
    simulate_sites(tmp_path, 30, 0, ["mimic_iv"])
    sites = {"cultured": {"format": "mimic_iv", "path": "synthetic_mimic_iv"}}
    other = {"other": sites["cultured"] | {"skip_tables": ["microbiologyevents"]}}

    def labels(sites, *options):
        write_sites(tmp_path, sites)
        build(tmp_path, "--select", "+cohort_sepsis_6h", "--indirect-selection", "empty", *options)
        query = "select distinct site, label_definition from cohorts.sepsis_6h order by all"
        return rows(Store(tmp_path), query)

    assert labels(sites) == [("cultured", "sepsis3")]
    assert labels(sites | other) == [(site, "antibiotics_only") for site in ("cultured", "other")]
    forced = labels(sites | other, "--vars", "sepsis_label_definition: sepsis3")
    assert forced == [("cultured", "sepsis3")]


def test_an_unknown_definition_is_refused(tmp_path):
    write_sites(tmp_path, {"ours": {"format": "omop", "path": ".", "sepsis_definition": "sepsis2"}})
    with pytest.raises(WardhouseError, match="antibiotics_only"):
        read_sites(Workspace.locate(tmp_path))
