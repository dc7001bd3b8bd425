"""Each page's SQL, Python and quick commands run, in order, on the synthetic warehouse."""

import ast
import re
import shutil
from functools import partial

import pytest

from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.warehouse.store import Store
from tests.docs.pages import PAGES, TUTORIAL, blocks
from tests.support import scalar, wardhouse

SITES = {"boston": "synthetic_mimic_iv", "us": "synthetic_eicu", "ours": "synthetic_local"}
QUICK = ("sql", "audit", "explain", "export", "model export", "model show")
# What an example leaves to the defaults is made as small as it can be.
SmallSettings = partial(Settings, sites=[SITES["boston"]], folds=2, answer=False)


def is_quick(words):
    return " ".join(words).startswith(tuple(f"wardhouse {name}" for name in QUICK))


def is_runnable(block):
    if block.language == "sh":
        return any(map(is_quick, block.commands()))
    return block.language in ("sql", "python") and "{{" not in block.text


@pytest.fixture(scope="module")
def with_a_run(synthetic, tmp_path_factory):
    home = tmp_path_factory.mktemp("manual")
    shutil.copy(synthetic.workspace.warehouse, home)
    evaluate(SmallSettings("mortality_24h", ["logistic"], ["local"]), home)
    return home


@pytest.fixture
def home(with_a_run, tmp_path, monkeypatch):
    shutil.copytree(with_a_run, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WARDHOUSE_HOME", raising=False)
    return tmp_path


def run_python(code, names):
    needs_a_scheduler = "models_py.cluster" in code
    for statement in ast.parse(code).body:
        if isinstance(statement, ast.Import | ast.ImportFrom) or not needs_a_scheduler:
            exec(ast.unparse(statement), names)
        if "Settings" in names:
            names["Settings"] = SmallSettings


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != TUTORIAL and any(map(is_runnable, blocks(page)))],
    ids=lambda page: page.name,
)
def test_examples_run(page, home, request):
    if ".plot(" not in page.read_text():
        request.getfixturevalue("without_curves")
    first = f"select min(stay_id) from cohorts.mortality_24h where site = '{SITES['boston']}'"
    stay_id = str(scalar(Store(), first))
    names = {}
    for block in filter(is_runnable, blocks(page)):
        block.text = re.sub(r"\b(boston|us|ours)\b(?!\.)", lambda site: SITES[site[0]], block.text)
        block.text = re.sub(r"\b300\d{2,}\b", stay_id, block.text)
        if block.language == "sql":
            Store().sql(block.text)
        elif block.language == "python":
            run_python(block.text, names)
        else:
            for words in filter(is_quick, block.commands()):
                result = wardhouse(*words[1:], home=home)
                assert result.exit_code == 0, f"{words}\n{result.output}"
