import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from models_py.analyses.effects.contributions import contributions
from models_py.base.errors import WardhouseError
from models_py.bundles.convert import convert
from models_py.comparison.models import build_models
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from models_py.federation.algorithms import xgboost_bagging
from models_py.federation.averaging import rounds as averaging
from models_py.federation.boosting import histograms
from models_py.federation.boosting.forest import GAP, BinnedTrees, grow
from models_py.federation.boosting.histograms import Histograms, merged
from models_py.federation.gate import Aggregate, Gate
from models_py.federation.messages import digest, load
from models_py.federation.server import InProcess, train
from models_py.federation.site import Participant
from models_py.learning.encoding import Encoding, fit_encoder
from models_py.learning.estimators import xgboost
from models_py.learning.rows import Rows

pytestmark = pytest.mark.usefixtures("small_models")

FEATURES = ["lactate", "sex", "never_recorded", "noise_0", "noise_1"]


def as_rows(*frames):
    frame = pd.concat(frames, ignore_index=True)
    features = frame[FEATURES].astype(dict.fromkeys(FEATURES, "float32") | {"sex": "category"})
    facts = frame.filter(["site", "label", "sampling_weight"])
    return Rows(features, facts.assign(patient=frame.groupby(["site", "patient_id"]).ngroup()))


def recipe_of(model, **options):
    return build_models(Settings("mortality", [model], **options))[model].recipe


def federation(*frames):
    return InProcess([Participant(each["site"].iloc[0], as_rows(each)) for each in frames])


@dataclass
class NewEachTime:
    """Builds its sites afresh for each message, and loses the last one after `lasts` messages."""

    frames: list
    lasts: float = np.inf
    steps: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    @property
    def sites(self):
        return federation(*self.frames).sites

    def ask(self, step, request):
        self.steps.append(step)
        self.requests.append(request)
        present = self.frames if len(self.steps) <= self.lasts else self.frames[:-1]
        return federation(*present).ask(step, request)


@pytest.fixture
def frames(site_rows):
    return [site_rows("a", 600), site_rows("b", 400).eval("lactate = 2 * lactate + 1")]


@pytest.fixture
def few_trees(monkeypatch):
    monkeypatch.setattr(xgboost, "MOST_TREES", 2)
    monkeypatch.setattr(xgboost, "FEWEST_TREES", 3)
    monkeypatch.setattr(xgboost_bagging, "ROUNDS", 3)
    monkeypatch.setattr(averaging, "MOST_ROUNDS", 5)


@pytest.mark.parametrize("case", ["plain", "unscaled", "hourly", "lacking", "sampled"])
def test_logistic_equals_the_pooled_fit(frames, case):
    if case == "hourly":
        frames = [pd.concat([each] * 3) for each in frames]
    if case == "lacking":
        frames[1] = frames[1].assign(noise_0=np.nan, sex="female")
    if case == "sampled":
        frames = [each.eval("sampling_weight = 5 - 4 * label") for each in frames]
    recipe, rows = recipe_of("logistic", scale=case != "unscaled"), as_rows(*frames)
    pooled, federated = recipe.fit(rows), train(federation(*frames), "logistic", recipe)
    ours, theirs = federated.model.classifier_, pooled.model.classifier_
    assert ours.weights == pytest.approx(theirs.coef_[0], abs=1e-5)
    assert ours.intercept == pytest.approx(theirs.intercept_[0], abs=1e-5)
    assert federated.risk(rows.features) == pytest.approx(pooled.risk(rows.features), abs=1e-5)


def test_an_encoder_from_a_summary_scales_as_scikit_learn(frames):
    features = as_rows(*frames).features[["lactate", "noise_0"]] ** 2
    filled = fit_encoder(features, Encoding("median", False, False, from_summary=True), 0).matrix(
        features
    )
    scaled = fit_encoder(features, Encoding(indicators=False, from_summary=True), 0).matrix(
        features
    )
    assert scaled == pytest.approx(StandardScaler().fit_transform(filled).clip(-5, 5), abs=1e-5)


@pytest.mark.parametrize("algorithm", ["logistic", "xgboost", "xgboost_bagging", "ebm", "mlp"])
def test_a_lost_site_is_an_error_and_new_sites_resume_to_the_same_model(
    frames, tmp_path, algorithm, few_trees
):
    recipe, saved = recipe_of(algorithm.partition("_")[0]), tmp_path / "state.npz"
    with pytest.raises(WardhouseError, match="b did not answer"):
        train(
            NewEachTime(frames, lasts={"xgboost": 11, "xgboost_bagging": 7}.get(algorithm, 8)),
            algorithm,
            recipe,
            saved,
        )
    resumed = train(transport := NewEachTime(frames), algorithm, recipe, saved)
    assert "moments" not in transport.steps
    features = as_rows(*frames).features
    whole = train(federation(*frames), algorithm, recipe)
    assert np.array_equal(resumed.risk(features), whole.risk(features))


def test_a_saved_round_of_other_rows_is_not_resumed(frames, tmp_path):
    recipe, saved = recipe_of("logistic"), tmp_path / "state.npz"
    train(federation(*frames), "logistic", recipe, saved)
    train(transport := NewEachTime([frames[0], frames[1][:300]]), "logistic", recipe, saved)
    assert "moments" in transport.steps


def test_the_gate_logs_what_passes_and_stops_the_rest(tmp_path):
    gate = Gate(tmp_path / "log", tmp_path)
    message = gate.release("sums", {"x": Aggregate([2.5, 0], [10, 3])})
    with pytest.raises(WardhouseError, match="fewer than 10 patients"):
        gate.release("sums", {"x": Aggregate([2.5, 1], [10, 9])})
    with pytest.raises(TypeError, match="numbers and text"):
        gate.release("sums", {"x": Aggregate([{}], 10)})
    (line,) = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert line["sent"]["x"] == {"shape": [2], "fewest_patients": 10, "values": [2.5, 0]}
    assert digest(load(tmp_path / f"{line['sha256']}.npz")) == digest(message)


def test_a_site_with_nine_events_sends_nothing_however_many_hours_they_last(frames, site_rows):
    small = pd.concat([site_rows("small", events=9)] * 20)
    with pytest.raises(WardhouseError, match="small can send nothing"):
        train(federation(frames[0], small), "logistic", recipe_of("logistic"))


def test_bagging_can_leave_the_tested_site_out(warehouse, frames, site_rows, computed, monkeypatch):
    monkeypatch.setattr(xgboost_bagging, "ROUNDS", 3)
    strategies = ["federated_bagging_leave_one_out"]
    result = computed(warehouse(*frames, site_rows("c")), models=["xgboost"], strategies=strategies)
    pairs = set(zip(result.metrics["train_sites"], result.metrics["test_site"], strict=True))
    assert pairs == {("b+c", "a"), ("a+c", "b"), ("a+b", "c")}


def test_evaluate_federates_on_the_same_test_rows_and_keeps_the_logs(
    warehouse, frames, site_rows, tmp_path
):
    home = warehouse(*frames, site_rows("small", events=8))
    strategies = ["local", "federated", "federated_leave_one_out"]
    settings = Settings("mortality", ["logistic", "tree"], strategies, folds=2, answer=False)
    evaluate(settings, home, tmp_path, jobs=1)
    rows = pd.read_parquet(tmp_path / "predictions.parquet").query("model == 'logistic'")
    tested = rows.groupby(["strategy", "train_sites", "test_site"])["stay_id"].agg(set)
    assert set(tested["federated"].index) == {("a+b", "a"), ("a+b", "b")}
    assert tested["federated", "a+b", "a"] == tested["local", "a", "a"]
    assert ("a+b", "small") in tested["federated_leave_one_out"]
    record = json.loads((tmp_path / "run.json").read_text())
    assert any("every federation" in each and "small" in each for each in record["left_out"])
    assert "No federated result for tree: it cannot be trained so." in record["left_out"]
    assert {path.name for path in tmp_path.glob("federation/*/*")} == {"a.jsonl", "b.jsonl"}


@pytest.mark.parametrize(
    "option", [{"impute": "knn"}, {"max_correlation": 0.9}, {"threshold": "youden"}]
)
def test_an_option_that_needs_pooled_rows_is_never_federated(warehouse, frames, computed, option):
    result = computed(warehouse(*frames), strategies=["federated"], **option)
    assert result.metrics.empty
    assert "would need the sites' rows in one place" in result.left_out[0]


def test_a_tree_from_dense_histograms_is_the_one_that_xgboost_grows(monkeypatch):
    monkeypatch.setattr(histograms, "CELLS_AT_ONCE", 7000)
    generator = np.random.default_rng(0)
    bins = np.asfortranarray(generator.choice(np.uint8([0, 1, 2, GAP]), (20_000, 4)))
    label = generator.random(len(bins)) < expit(np.sin(bins.astype(float)) @ [1, -0.7, 0.5, 0.3])
    log_odds, features = np.zeros(len(bins)), np.arange(4)
    site = Histograms(bins, np.arange(len(bins)), label, np.ones(len(bins)), log_odds, features)
    grow(site.of_level, features, depth=3, ridge=5, rate=0.3)[0].add_to(log_odds, bins)
    matrix = np.where(bins == GAP, np.nan, bins)
    peer = XGBClassifier(n_estimators=1, max_depth=3, reg_lambda=5, base_score=0.5)
    assert log_odds == pytest.approx(
        peer.fit(matrix, label).predict(matrix, output_margin=True), abs=1e-5
    )


@pytest.mark.parametrize("model", ["xgboost", "ebm"])
def test_boosting_gives_a_model_as_good_as_the_pooled(frames, site_rows, model, tmp_path):
    recipe, tested = recipe_of(model), as_rows(site_rows("c", 3000))
    fitted = train(federation(*frames), model, recipe, tmp_path / "state.npz")
    risk, pooled = (each.risk(tested.features) for each in (fitted, recipe.fit(as_rows(*frames))))
    assert np.mean((risk - tested.label) ** 2) < 1.05 * np.mean((pooled - tested.label) ** 2)

    state, matrix = load(tmp_path / "state.npz"), fitted.model.matrix(tested.features)
    bins = np.where(np.isnan(matrix), GAP, (matrix[..., None] >= state["edges"]).sum(axis=-1))
    log_odds = np.full(len(bins), state["start"])
    for feature, cut, gaps_left, value in zip(*BinnedTrees.read(state, "forest"), strict=True):
        node = np.zeros(len(bins), dtype=int)  # as the saved state defines a descent
        while (is_split := feature[node] >= 0).any():
            row_bins = bins[np.arange(len(bins)), feature[node]]
            goes_left = np.where(row_bins == GAP, gaps_left[node], row_bins <= cut[node])
            node = np.where(is_split, 2 * node + 2 - goes_left, node)
        log_odds += value[node]
    assert risk == pytest.approx(expit(log_odds), abs=1e-5)
    parts = contributions(fitted, tested.features[:20])
    assert list(parts.base + parts.values.sum(axis=1)) == pytest.approx(logit(risk[:20]), abs=1e-6)
    assert convert(fitted).risk(tested.features) == pytest.approx(risk, abs=1e-5)


def test_merging_keeps_totals_and_leaves_no_sparse_bin():
    generator = np.random.default_rng(0)
    patients = generator.poisson(generator.exponential(1, (2000, 1)) ** 3, (2000, GAP + 1))
    histogram = np.stack([*generator.normal(size=(2, *patients.shape)), patients])
    found, is_sent = merged(histogram), patients.sum(axis=1) >= 10
    assert found.sum(axis=-1) == pytest.approx(histogram.sum(axis=-1) * is_sent)
    assert found[2][(found != 0).any(axis=0)].min() >= 10
    is_dense = (patients >= 10).all(axis=1)
    assert is_dense.any() and found[:, is_dense] == pytest.approx(histogram[:, is_dense])


@pytest.fixture
def awkward(site_rows):
    """50 patients of 24 rows each. Four have a rare level, a rare flag and an extreme value."""
    rows = pd.concat([site_rows("a", 100)] * 12, ignore_index=True)
    rows["lactate"] += np.random.default_rng(0).normal(size=len(rows)) / 10
    number = rows["patient_id"].str.removeprefix("patient-").astype(int)
    rows.loc[number < 4, ["sex", "lactate"]] = "Mrs Rare", 77
    rows["never_recorded"] = np.where(number < 9, 55, np.nan)
    rows["noise_0"] = np.where(number < 4, 1, 0)
    rows["noise_1"] = rows["noise_1"].fillna(0.3).where(number >= 5)
    return rows.assign(sampling_weight=1.0)


@pytest.mark.parametrize("model", ["logistic", "xgboost"])
def test_ten_patients_move_every_sum_that_is_sent(awkward, frames, model, few_trees):
    """Counted from outside, by weighting each patient in turn, and not from what a step claims."""
    train(transport := NewEachTime([awkward, frames[1]]), model, recipe_of(model))
    asked = list(zip(transport.steps, transport.requests, strict=True))
    asked = [each for each in asked if "." in each[0] and "cuts" not in each[0]][:4]

    def sent(rows):
        site = Participant("a", as_rows(rows))
        return np.concatenate([np.ravel(x) for each in asked for x in site.answer(*each).values()])

    sums, movers = sent(awkward), 0
    for patient in awkward["patient_id"].unique():
        heavier = awkward.assign(sampling_weight=1.0 + 99 * (awkward["patient_id"] == patient))
        movers += ~np.isclose(sent(heavier), sums, rtol=1e-9, atol=0)
    assert np.count_nonzero(sums) > 20
    assert movers[sums != 0].min() >= 10


def test_summaries_show_no_rare_level_value_gap_or_extreme(awkward, frames):
    train(transport := NewEachTime([awkward, frames[1]]), "logistic", recipe_of("logistic", trim=1))
    site = Participant("a", as_rows(awkward))
    sent = {
        step: site.answer(step, request)
        for step, request in zip(transport.steps, transport.requests, strict=True)
        if "." not in step
    }
    assert set(sent["levels"]["level"]) == {"female", "male"}
    _, seldom_measured, flag, seldom_missing = sent["moments"]["measured"]
    assert (seldom_measured, seldom_missing, flag) == (0, len(awkward), len(awkward))
    assert sent["moments"]["mean"][1:3].tolist() == [0, 0]
    cuts = sent["quantiles"]["cuts"][0][sent["quantiles"]["below"][0] > 0]
    between = np.digitize(awkward["lactate"].astype("float32"), cuts)
    assert len(cuts) >= 2
    assert (
        awkward.groupby(between)["patient_id"].nunique().reindex(range(len(cuts) + 1)).ge(10).all()
    )
