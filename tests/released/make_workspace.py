"""Store a workspace as the importable Wardhouse makes it. README.md says when and how.

It uses only the command line, so that it works with any release. The patients are invented.
"""

import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit

STAYS = 160
FILES = {
    "sites.yml": """\
sites:
  north: {format: local, path: north, mapping: ours.yml, database: north}
  south: {format: local, path: south, mapping: ours.yml, database: south}
""",
    "ours.yml": """\
stays:
  file: stays.csv
  stay_id: stay
  patient_id: patient
  start: admitted
  end: discharged
  age: age
  sex: {column: sex, recode: {w: female, m: male}}
  died_in_unit: {column: status, recode: {dead: true, alive: false}}
tables:
  chart:
    file: chart.csv
    stay_id: stay
    time: {column: minute, unit: minutes}
    columns:
      pulse: {concept: heart_rate, unit: /min}
      crea: {concept: creatinine, unit: mg/dL}
      workload: {concept: nems, unit: points}
concepts:
  nems: {unit: points, min_value: 0, max_value: 63, description: Nursing workload}
""",
    "models/cohorts/cohort_death_6h.sql": """\
{{ config(alias="death_6h") }}
{{ wardhouse.cohort(predict_at="6 * 60", label="died_in_unit", steps=[("adult", "age >= 18")]) }}
""",
    "models/features/features_death_6h.sql": """\
{{ config(alias="death_6h") }}
{{ wardhouse.feature_view(
    ref("cohort_death_6h"), concepts=["heart_rate", "creatinine", "nems"],
    window_hours=[6], aggregates=["last"],
) }}
""",
    "study.yml": """\
title: Does our model travel?
settings: {task: death_6h, models: [logistic], folds: 3, answer: false}
runs:
  transfer: {strategies: [local, external]}
""",
}
WARDHOUSE = "from models_py.cli import main; main()"
DBT = "from dbt.cli.main import cli; cli()"
EVALUATE = "import runpy; runpy.run_module('models_py.evaluate', run_name='__main__')"
RUN = "--task death_6h --models logistic --strategies local,external --folds 3 --no-answer"
MODELS = ("logistic", "xgboost")
# A build makes these again, and they name the folder that it ran in.
LEFT_OUT = {".wardhouse", "target", "logs", ".user.yml"}


def write_extract(folder, seed):
    generator = np.random.default_rng(seed)
    stay = np.arange(1, STAYS + 1)
    severity = generator.normal(size=STAYS)
    admitted = pd.Timestamp("2020-01-01 08:00") + pd.to_timedelta(stay, "D")
    stays = {
        "stay": stay,
        "patient": [f"P{number}" for number in stay],
        "admitted": admitted,
        "discharged": admitted + pd.Timedelta(hours=8),
        "age": generator.integers(20, 90, STAYS),
        "sex": generator.choice(["w", "m"], STAYS),
        "status": np.where(generator.random(STAYS) < expit(2 * severity - 1), "dead", "alive"),
    }
    chart = {
        "stay": stay,
        "minute": 90,
        "pulse": np.round(90 + 12 * severity + generator.normal(0, 5, STAYS)),
        "crea": np.round(np.exp(0.3 * severity + generator.normal(0, 0.2, STAYS)), 2),
        "workload": generator.integers(10, 50, STAYS),
    }
    folder.mkdir()
    for name, columns in {"stays.csv": stays, "chart.csv": chart}.items():
        pd.DataFrame(columns).to_csv(folder / name, index=False)
        # The warehouse records the time to the nanosecond, and an archive keeps whole seconds.
        os.utime(folder / name, (1_600_000_000, 1_600_000_000))


def make(home):
    def run(program, arguments):
        subprocess.run([sys.executable, "-c", program, *arguments.split()], cwd=home, check=True)

    run(WARDHOUSE, "init .")
    for name, text in FILES.items():
        (home / name).write_text(text, encoding="utf-8")
    write_extract(home / "north", seed=1)
    write_extract(home / "south", seed=2)
    run(DBT, "build")
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("create table main.reviewed as select 'north' as site, 7 as stay_id")
    run(EVALUATE, f"{RUN} --out results/run")
    run(WARDHOUSE, "study study.yml")
    for model in MODELS:
        bundle = f"results/{model}"
        options = f"--task death_6h --model {model} --sites north"
        run(WARDHOUSE, f"model export {options} --out {bundle}.json")
        run(WARDHOUSE, f"model predict {bundle}.json --sites south --out {bundle}.csv")
    run(WARDHOUSE, "model validate results/logistic.json --sites south --out results/check")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        make(Path(folder))
        with tarfile.open(sys.argv[1], "w:xz", preset=9) as archive:
            for path in sorted(Path(folder).iterdir()):
                if path.name not in LEFT_OUT:
                    archive.add(path, path.name, filter=without_owner)
