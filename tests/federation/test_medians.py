"""Medians and trimming limits, pooled and federated."""

import numpy as np
import pandas as pd
import pytest

from models_py.federation import preparation
from models_py.federation.agreement import trimming_of
from models_py.federation.server import InProcess, Server
from models_py.federation.site import Participant
from models_py.learning.cleaning import Trimming
from models_py.learning.encoding import Encoding, fit_encoder
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")

FILLING = Encoding("median", indicators=False, scale=False, from_summary=True)


def laboratory(rows, seed):
    """Skewed, narrow, signed and tied values, in units of any size."""
    generator = np.random.default_rng(seed)
    normal = generator.normal(size=(rows, 8)) + generator.normal(0, 0.2, 8)
    kinds = {
        "troponin": np.exp(2.2 * normal - 2),
        "bilirubin": np.exp(1.4 * normal - 0.5).round(1),
        "ph": (7.38 + 0.07 * normal).round(2),
        "slope": normal,
        "dose": np.maximum(normal - 1, 0),
    }
    units = 10 ** np.linspace(-3, 4, 8)
    frames = {name: pd.DataFrame(values * units) for name, values in kinds.items()}
    features = pd.concat([each.add_prefix(name) for name, each in frames.items()], axis="columns")
    return features.astype("float32").mask(generator.random(features.shape) < 0.2)


def pooled_fill(features):
    encoder = fit_encoder(features, FILLING, 0)
    return pd.Series(encoder.matrix(features[:1] * np.nan)[0], features.columns)


def federation(*tables, rows_a_patient=1):
    sites = []
    for name, features in enumerate(tables):
        patient = np.arange(len(features)) // rows_a_patient
        facts = pd.DataFrame({"patient": patient, "label": patient % 2})
        sites.append(Participant(str(name), Rows(features, facts)))
    server = Server(InProcess(sites), "logistic", None, {"seed": 0})
    preparation.agree_on_size(server)
    preparation.agree_on_encoding(server, FILLING)
    return server


@pytest.mark.parametrize("rows", [7, 100, 15_000])
def test_the_fill_is_the_median_to_the_stated_error(rows):
    features = laboratory(rows, seed=rows)
    median, deviation = features.quantile(interpolation="lower"), features.std(ddof=0)
    share = 0.05 if features.count().min() >= 10_000 else 0.1
    relative = np.maximum(share * median, deviation / 1000).where(features.min() >= 0, np.inf)
    error = (pooled_fill(features) - median).abs()
    assert (error <= 1.001 * np.minimum(share * deviation, relative)).all()


@pytest.mark.parametrize(("small_site", "rows_a_patient"), [(100, 1), (1000, 1), (3000, 2)])
def test_sites_find_the_pooled_fill(small_site, rows_a_patient):
    tables = laboratory(3000, seed=1), laboratory(small_site, seed=2)
    found = federation(*tables, rows_a_patient=rows_a_patient).agreement["median"]
    assert found == pytest.approx(pooled_fill(pd.concat(tables)).to_numpy(), rel=1e-6)


@pytest.mark.parametrize("rows_a_patient", [1, 5])
def test_merging_at_small_sites_moves_the_median_by_ten_patients_each_at_most(rows_a_patient):
    tables = [laboratory(150 * rows_a_patient, seed) for seed in (1, 2)]
    found = federation(*tables, rows_a_patient=rows_a_patient).agreement["median"]
    for fill, (_, values) in zip(found, pd.concat(tables).items(), strict=True):
        reach = 10 * len(tables) * rows_a_patient / values.count()
        low, high = values.quantile([0.5 - reach, 0.5 + reach])
        assert low - values.std() / 10 <= fill <= high + values.std() / 10


def test_a_task_without_numbers_needs_no_median():
    table = pd.DataFrame({"sex": pd.Categorical(["female", "male"] * 20)})
    assert not federation(table, table).agreement["median"].size


def test_nine_patients_beyond_an_edge_are_not_counted_however_many_hours_they_have():
    server = federation(pd.DataFrame({"x": np.arange(1000.0)}), rows_a_patient=20)
    for edge, rows in {180: [0, 1000], 200: [200, 800], 820: [1000, 0]}.items():
        assert server.ask("halves", edges=[edge])[0]["rows"].tolist() == [rows]


@pytest.mark.parametrize("sizes", [(20_000, 20_000), (400, 40_000)])
def test_trimming_spares_a_seldom_given_drug_as_when_pooled(sizes):
    generator, tables = np.random.default_rng(0), []
    for least_dose, rows in enumerate(sizes, 1):
        is_given = np.arange(rows) < max(rows // 100, 12)
        dose = is_given * (least_dose + generator.exponential(size=rows))
        table = pd.DataFrame({"dose": dose, "pulse": generator.normal(80, 15, rows)})
        tables.append(table.astype("float32"))
    preparation.agree_on_trimming(server := federation(*tables), 2)
    found, pooled = trimming_of(server.agreement).bounds, Trimming.fit(pd.concat(tables), 2).bounds
    assert list(found) == list(pooled) == ["pulse"]
    assert found["pulse"] == pytest.approx(pooled["pulse"], abs=15 / 10)
