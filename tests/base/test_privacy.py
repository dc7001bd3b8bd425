import ast
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from models_py.base import privacy


def test_ten_patients_may_be_described_and_none_may_be_counted():
    counts = np.array([0, 1, 9, 10])
    assert privacy.may_describe(counts).tolist() == [False, False, False, True]
    assert [privacy.may_count(100, count) for count in counts] == [True, False, False, True]


def test_patients_are_counted_and_not_their_rows():
    patient = np.repeat(np.arange(30), 20)
    for chosen in range(31):
        rows = pd.DataFrame({"patient": patient, "label": (patient < chosen).astype(int)})
        assert privacy.may_describe_outcomes(rows) == (10 <= chosen <= 20)
        assert privacy.may_split(patient, patient < chosen) == (chosen in (0, *range(10, 21), 30))
    # The values' index plays no part.
    ward = pd.Series(np.select([patient < 9, patient < 19], ["a", "b"], "c"), index=-patient)
    assert list(privacy.nameable_levels(ward, patient)) == ["b", "c"]


def test_no_small_count_is_shown_or_left_by_subtraction():
    generator = np.random.default_rng(0)
    for counts in generator.integers(60, size=(300, 6)):
        texts = privacy.show_nested(counts)
        shown = [count for count, text in zip(counts, texts, strict=True) if text == str(count)]
        assert all(a == b or abs(a - b) >= 10 for a, b in combinations([0, *shown], 2))
        assert sum(text.isdigit() for text in texts) == len(shown)
    assert privacy.show_nested([100, 1400, 110, 100, 0]) == ["100", "1,400", "110", "100", "0"]


def uses_of_the_limit(source):
    """Lines that compare with it, or give it a second name by which others could."""

    def is_limit(node):
        return "SMALLEST_SHOWN" in (getattr(node, "id", None), getattr(node, "attr", None))

    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if (isinstance(node, ast.Compare) and any(map(is_limit, ast.walk(node))))
        or (isinstance(node, ast.Assign | ast.AnnAssign) and is_limit(node.value))
        or (isinstance(node, ast.alias) and node.name == "SMALLEST_SHOWN" and node.asname)
    ]


def test_no_other_module_compares_with_the_limit():
    planted = "n < 2 * privacy.SMALLEST_SHOWN\nFEWEST = SMALLEST_SHOWN\nrows.head(SMALLEST_SHOWN)"
    assert sorted(uses_of_the_limit(planted)) == [1, 2]
    home = Path(privacy.__file__)
    sources = {path: path.read_text(encoding="utf-8") for path in home.parents[1].rglob("*.py")}
    users = {path for path, source in sources.items() if "SMALLEST_SHOWN" in source}
    assert {path for path in users if uses_of_the_limit(sources[path])} == {home}
