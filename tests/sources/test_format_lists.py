"""Each format has a `_source.yml`. Every other list of formats must agree with those."""

import re

import pytest
from jinja2 import Environment

from models_py.base.project import PROJECT_ROOT, SEEDS, SOURCES
from models_py.sources.landing.databases import database_name
from models_py.sources.landing.formats import LOCAL, format_names, load_format
from models_py.synth.formats import FORMATS

DATA_MODELS = {"omop", "clif"}  # any hospital may write these, so they name no database


def macro_value(name):
    returned = []
    text = (PROJECT_ROOT / "macros" / "sources" / "contract.sql").read_text(encoding="utf-8")
    template = Environment(extensions=["jinja2.ext.do"]).from_string(text)
    getattr(template.make_module({"return": returned.append}), name)()
    return returned[0]


def test_the_macro_lists_each_format_with_the_parts_that_it_has_a_model_for():
    parts, models = macro_value("source_contract"), {path.stem for path in SOURCES.rglob("*.sql")}
    listed = {name: set(listed) for name, listed in macro_value("source_formats").items()}
    assert listed == {
        name: {part for part in parts if f"{name}_{part}" in models} for name in format_names()
    }


def test_each_format_has_a_synthetic_writer():
    assert sorted(FORMATS) == format_names()


def test_each_format_but_local_has_a_seed_of_codes():
    seeded = {path.stem.removesuffix("_codes") for path in SEEDS.glob("mappings/*_codes.csv")}
    assert seeded == set(format_names()) - {LOCAL}


def test_the_manual_names_each_format():
    page = (PROJECT_ROOT / "docs" / "sources.md").read_text(encoding="utf-8")
    assert set(format_names()) <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize("name", sorted(set(format_names()) - DATA_MODELS - {LOCAL}))
def test_a_public_database_is_accepted_only_as_it_is_spelt(name):
    database = load_format(name).database
    assert database_name(database.upper()) == database
    with pytest.raises(ValueError, match="looks like a public database"):
        database_name(f"{database}_v2")
