"""One real build: three hospitals, of which one has a patient whose every text is a canary."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from threadpoolctl import threadpool_limits

from models_py.warehouse.user_project import create_project
from tests.sources.local.extracts import write_extract
from tests.support import write_sites

STAYS = 160
MAPPING = """
stays:
  file: stays.csv
  stay_id: stay
  patient_id: patient
  admission_id: admission
  hospital_admission: {value: -60, unit: minutes}
  end: {column: end, unit: minutes}
  age: age
  sex: sex
  ethnicity: ethnicity
  language: language
  unit_type: ward
  admission_type: urgency
  hospital_id: hospital
  region: region
  died_in_unit: died
  attributes: {note: note, insurer: insurer}
  outcomes: {cause: cause}
tables:
  values:
    file: values.csv
    stay_id: stay
    time: {column: minute, unit: minutes}
    code: code
    value: value
    unit: unit
    codes: {HR: heart_rate, RR: respiratory_rate}
"""
MODELS = {
    "cohorts/cohort_notes": """wardhouse.cohort(
        predict_at="24 * 60", label="died_in_unit", steps=[("adult", "age >= 18")])""",
    "features/features_notes": """wardhouse.feature_view(
        ref("cohort_notes"), concepts=["heart_rate", "respiratory_rate"], window_hours=24,
        aggregates=["mean"], statics=["age", "sex", "ethnicity"],
        attributes=["note", "insurer"])""",
}
WORDS = {
    "sex": ["female", "male"],
    "ethnicity": ["white", "black"],
    "language": ["english"],
    "ward": ["medical", "surgical"],
    "urgency": ["elective"],
    "hospital": ["north", "south"],
    "region": ["east", "west"],
    "note": ["seen"],
    "insurer": ["public", "private"],
    "cause": ["none"],
}


def extract(site, seed):
    generator = np.random.default_rng(seed)
    sickness = generator.normal(size=STAYS)
    stays = pd.DataFrame(
        {
            **{
                name: [f"{site}-{name}-{at}" for at in range(STAYS)] for name in ("stay", "patient")
            },
            "admission": [f"{site}-admission-{at}" for at in range(STAYS)],
            "end": generator.integers(2000, 9000, STAYS),
            "age": generator.integers(20, 89, STAYS),
            "died": (generator.random(STAYS) < expit(2 * sickness - 0.5)).astype(int),
            **{name: generator.choice(words, STAYS) for name, words in WORDS.items()},
        }
    )
    if site == "a":  # twelve stays, so that a rule that counted rows would take them for common
        for name in ("stay", "admission"):
            stays.loc[:11, name] = [f"canary-{name}-{at}" for at in range(12)]
        # An unknown sex or urgency stops the build.
        for name in {"patient", *WORDS} - {"sex", "urgency"}:
            stays.loc[:11, name] = f"canary {name}"
    stays.loc[12:15, "insurer"] = "canary of twelve patients, four at each site"
    values = pd.concat(
        pd.DataFrame(
            {
                "stay": stays["stay"],
                "minute": minute,
                "code": code,
                "value": (usual * (1 + sickness / 10) + generator.normal(size=STAYS)).round(),
                "unit": "/min",
            }
        )
        for code, usual in (("HR", 90), ("RR", 20))
        for minute in range(60, 1440, 240)
    )
    odd = values[:3].astype({"value": object}).assign(stay=stays["stay"][0], minute=30)
    for at, name in enumerate(["code", "value", "unit"]):
        odd.loc[at, name] = f"canary {name}"
    # Sites are compared with the largest, and two that both lack a level have no small count of it.
    return {
        "stays.csv": stays[:-1] if site == "a" else stays,
        "values.csv": pd.concat([values, odd]),
    }


def prepare(home):
    create_project(home)
    for name, call in MODELS.items():
        sql = f'{{{{ config(alias="notes") }}}}\n{{{{ {call} }}}}\n'
        (home / "models" / f"{name}.sql").write_text(sql)
    extracts = {site: extract(site, seed) for seed, site in enumerate("abc")}
    # Half of b, shuffled and under new ids, among stays of its own.
    half = extracts["b"]["stays.csv"].sample(frac=0.5, random_state=0)["stay"]
    new_id = dict(zip(half, (f"x{at}" for at in range(len(half))), strict=True))
    extracts["overlap"] = {
        name: pd.concat([own, table.assign(stay=table["stay"].map(new_id)).dropna(subset="stay")])
        for name, own in extract("overlap", 9).items()
        for table in [extracts["b"][name]]
    }
    sites = {
        site: write_extract(
            home, site, MAPPING, {name: each.to_csv(index=False) for name, each in tables.items()}
        )
        for site, tables in extracts.items()
    }
    sites["overlap"] |= {"database": "elsewhere", "disjoint_from": ["b"]}
    # The folder of c, read so that half of its measurements differ.
    (home / "remapped.yml").write_text(
        MAPPING.replace("{HR: heart_rate,", "{HR: {concept: heart_rate, multiply: 1.1},")
    )
    sites["remapped"] = sites["c"] | {"mapping": "remapped.yml", "disjoint_from": ["c"]}
    write_sites(home, sites)


@pytest.fixture(scope="session")
def home(shared_home):
    return shared_home("canaries", prepare, "--exclude", "wardhouse.features")


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield
