import json

import numpy as np

from models_py import Store
from models_py.analyses.registry import ANALYSES
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from tests.support import scalar, wardhouse

STUDY = """
title: Ours
settings: {task: notes, models: logistic, strategies: local, folds: 2, answer: false}
runs:
  by_hospital: {sites: a, site_by: hospital, analyses: table_one}
  by_region: {sites: a, site_by: region, strategies: leave_one_out, analyses: shift}
"""
# What the manual says is not for sharing.
EXACT = ("*.parquet", "failures.txt", "analyses/*.csv")


def test_no_text_of_a_few_patients_is_in_any_file_that_may_be_shared(home, tmp_path):
    for table in ("features.notes", "core.stays", "quality.codes", "quality.words"):
        planted = f"select count(*) from {table} as t where t::text ilike '%canary%'"
        assert scalar(Store(home), planted), table

    settings = Settings(
        "notes",
        models=["logistic", "tree"],
        strategies=["local", "external", "federated"],
        sites=["a", "b", "c"],
        folds=2,
        analyses=ANALYSES.names(),
        curve_sizes=[40, 80],
        curve_repeats=1,
        missing_draws=1,
        instability_refits=5,
        wards=5,
        subgroups=["ethnicity", "region", "attributes['note']", "outcomes['cause']"],
    )
    evaluate(settings, home, tmp_path / "run", jobs=1)
    (study := tmp_path / "ours.yml").write_text(STUDY)
    model, out = tmp_path / "model.json", tmp_path
    for *command, made in [
        ("study", study, "--jobs=1", "study"),
        ("model", "export", "--task=notes", "--sites=a", "--holdout", model.name),
        ("model", "export", "--task=notes", "--sites=a", "--holdout", "--model=tree", "tree.json"),
        ("model", "show", model, "card.html"),
        ("model", "validate", model, "--sites=b", "validated"),
        ("model", "validate", out / "tree.json", "--sites=c", "tree_validated"),
        ("model", "recalibrate", model, "--site=b", "recalibrated.json"),
        ("model", "export", "--task=notes", "--sites=b", "--holdout", "of_b.json"),
        ("model", "validate", out / "of_b.json", "--sites=a", "at_a"),
        ("model", "recalibrate", out / "of_b.json", "--site=a", "for_a.json"),
        ("model", "merge", model, out / "validated" / "validation.json", out / "run", "merged"),
    ]:
        done = wardhouse(*map(str, command), f"--out={out / made}", home=home)
        assert done.exit_code == 0, done.output
    (out / "sent.json").write_text(json.dumps(sent_to_a_coordinator(home, out / "node")))

    files = [p for p in out.rglob("*") if p.is_file() and not any(map(p.match, EXACT))]
    assert {".html", ".svg", ".json", ".jsonl", ".csv"} <= {path.suffix for path in files}
    assert len(list(out.glob("study/*/report.html"))) == 2
    assert (out / "run" / "tables" / "shift_means.csv").exists()
    assert [path for path in files if b"canary" in path.read_bytes().lower()] == []


def sent_to_a_coordinator(home, folder):
    """Every reply of site a while it trains a model alone."""
    from models_py.comparison.models import build_models
    from models_py.federation.flower import wire
    from models_py.federation.flower.hospital import Hospital
    from models_py.federation.flower.members import Remote, introduce
    from models_py.federation.server import train

    hospital, sent = Hospital(Store(home), "a", "notes", folder, print), []

    class Link:
        def exchange(self, requests):
            reply = hospital.answer(requests["a"])
            sent.extend(np.asarray(each).tolist() for each in wire.unpacked(reply).values())
            return {"a": reply}

    settings = Settings("notes", ["logistic"], folds=2)
    remote = Remote(Link(), settings, ["a"], "logistic")
    assert introduce(remote)[0].meaning.is_rebuildable
    train(remote, "logistic", build_models(settings)["logistic"].recipe)
    return sent
