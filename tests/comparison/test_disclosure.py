from itertools import combinations

import numpy as np
import pandas as pd

from models_py.analyses.report.panels import PANELS
from models_py.comparison.disclosure import REVEALS, Disclosure


def random_sites(count):
    """Sites of about the limit's size, with one row a patient or several, and their attrition."""
    generator = np.random.default_rng(0)
    for _ in range(count):
        patients, most_rows = generator.integers(1, 80), generator.choice([1, 2, 12])
        patient = np.repeat(np.arange(patients), generator.integers(1, most_rows + 1, patients))
        rate = generator.choice([0, 0.03, 0.3, 0.5, 0.97, 1])
        label = (generator.random(len(patient)) < rate).astype(int)
        attrition = len(patient) + np.cumsum(generator.integers(25, size=4))
        yield pd.DataFrame({"patient": patient, "label": label}), attrition.tolist()


def numbers_in(*texts):
    """Of texts such as "1,400", "30 (15.0%)", "<20" and "withheld"."""
    return [int(text.split()[0].replace(",", "")) for text in texts if text[0].isdigit()]


def test_no_count_shown_and_no_difference_of_two_is_1_to_9():
    rates_shown = 0
    for rows, attrition in random_sites(1000):
        disclosure = Disclosure.of(rows)
        counts = disclosure.counts(attrition)
        # Patients and events both lie within the rows, but neither within the other.
        for innermost in (counts.patients, counts.events):
            shown = numbers_in("0", innermost, counts.rows, *counts.wider)
            assert not any(1 <= abs(a - b) <= 9 for a, b in combinations(shown, 2))
        has_small_group = rows.groupby("label")["patient"].nunique().min() < 10
        assert disclosure.shows("brier") != has_small_group
        assert (counts.events == "withheld") == has_small_group
        rates_shown += "%" in counts.events
    assert 200 < rates_shown < 800


def shown_metrics(disclosure):
    metrics = ["auroc", "auprc", "ppv", "stay_auroc", "stay_ppv", "a_users_own"]
    return list(filter(disclosure.shows, metrics))


def test_a_metric_goes_with_the_count_that_it_would_give_away():
    def hourly(ill):
        """Of 100 patients with two predictions, so many have the outcome at the second."""
        patient = np.tile(np.arange(100), 2)
        label = np.r_[np.zeros(100, int), np.arange(100) < ill]
        return Disclosure.of(pd.DataFrame({"patient": patient, "label": label}))

    everything = ["auroc", "auprc", "ppv", "stay_auroc", "stay_ppv"]
    assert shown_metrics(hourly(50).with_alerts([0, 10, 40])) == everything
    assert shown_metrics(hourly(50).with_alerts([9, 41])) == ["auroc", "auprc", "stay_auroc"]
    assert shown_metrics(hourly(91)) == ["auroc", "auprc", "ppv"]
    assert shown_metrics(hourly(9)) == ["auroc"]
    assert (hourly(9).digits(4), hourly(10).digits(4)) == (2, 4)


def test_every_metric_of_the_report_says_what_it_reveals():
    assert {metric for panel in PANELS for metric in panel.columns} <= REVEALS.keys()
