from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from models_py.analyses.report.flow import merged_steps
from models_py.base.privacy import show_nested


def flow_of(remaining):
    steps = range(len(remaining))
    attrition = pd.DataFrame(
        {"step": steps, "criterion": list(map(str, steps)), "remaining": remaining}
    )
    order = [steps[-1], *steps[:-1]]
    shown = show_nested([remaining[step] for step in order])
    return merged_steps(attrition, dict(zip(order, shown, strict=True)))


def test_a_large_exclusion_shows_between_small_ones():
    last = flow_of([400, 400, 397, 283, 279, 276])[-1]
    assert (last.criteria, last.main) == (["2", "3", "4", "5"], "3")
    assert (last.left_out, last.remaining) == ("124", "276")


def test_the_main_criterion_is_not_named_if_it_left_out_under_ten():
    assert flow_of([100, 92, 88])[-1].main == ""


@pytest.mark.parametrize("seed", range(30))
def test_every_criterion_is_listed_once_and_no_step_is_small(seed):
    losses = np.random.default_rng(seed).choice([0, 1, 4, 9, 10, 60], 6)
    steps = flow_of([*(500 - np.r_[0, np.cumsum(losses)])])
    assert [name for step in steps for name in step.criteria] == list("0123456")
    assert steps[-1].remaining == str(500 - losses.sum())
    for before, after in pairwise(steps):
        if before.remaining.isdigit():
            assert int(after.left_out) == int(before.remaining) - int(after.remaining)
            assert not 0 < int(after.left_out) < 10
