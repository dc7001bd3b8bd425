import json
import re
from xml.etree import ElementTree

import duckdb
import pandas as pd
import pytest

from models_py import api
from models_py.evaluation.run import evaluate
from models_py.evaluation.settings import Settings
from tests.pages import saved_table, saved_tables, section, words

pytestmark = pytest.mark.usefixtures("small_models")


def report_of(home, **options):
    settings = Settings("mortality", models=["logistic"], **options)
    return evaluate(settings, home, jobs=1).read_text(encoding="utf-8")


def results_at(page, site, name="results"):
    return [row[3:] for row in saved_table(page, name) if row[0] == site]


def test_matrix_puts_each_auroc_at_its_training_row_and_test_column(warehouse, site_rows):
    home = warehouse(*(site_rows(name) for name in "abc"))
    header, *lines = saved_table(report_of(home), "matrix")
    metrics = pd.read_csv(next(home.glob("results/*/metrics.csv"))).query("metric == 'auroc'")
    assert [line[0] for line in lines] == ["a", "b", "c", "Pooled", "Leave one out"]
    cells = {
        (line[0], site[-1]): cell for line in lines for site, cell in zip(header, line, strict=True)
    }
    for row in metrics.itertuples():
        line = {"pooled": "Pooled", "leave_one_out": "Leave one out"}.get(row.strategy)
        expected = [f"{number:.2f}" for number in (row.value, row.ci_low, row.ci_high)]
        assert re.findall(r"[\d.]+", cells[line or row.train_sites, row.test_site]) == expected


def test_small_counts_are_withheld_with_all_that_would_give_them_away(warehouse, site_rows):
    home = warehouse(
        site_rows("few", events=7),
        site_rows("grim", events=7).eval("label = 1 - label"),
        site_rows("plain", events=30),
        site_rows("tiny", rows=10, events=5),
        excluded=(40, 3, 20, 2),
    )
    page = report_of(home, strategies=["local"], folds=10)
    assert [row[1:] for row in saved_table(page, "cohort")[1:]] == [
        ["100", "200", "withheld"],
        ["100", "200", "withheld"],
        ["100", "200", "30 (15.0%)"],
        ["<20", "<20", "withheld"],
    ]
    assert [row[2:] for row in saved_table(page, "flow") if row[0] == "few"] == [
        ["", "265"],
        ["40", "225"],
        ["25", "200"],
    ]
    assert results_at(page, "few")[0][-2:] == ["withheld", "withheld"]
    assert "withheld" not in results_at(page, "plain")[0]
    assert saved_tables(page, "performance")[0][1][2:] == ["withheld"] * 3
    # Neither the exact total of patients nor the range of outcome rates.
    top = words(page.split("</header>")[0])
    assert "About 300 patients at 4 sites" in top and "% of stays" not in top
    assert "patient-" not in page
    assert "70000" not in page


def test_marks_synthetic_and_imprecise_sites_and_needs_no_network(warehouse, site_rows):
    frames = [site_rows("enough", 400, events=100), site_rows("short", 400, events=99)]
    page = report_of(warehouse(*frames, sites={"short": {"is_synthetic": True}}))
    header, *lines = saved_table(page, "matrix")
    assert header[1:] == ["Tested at enough", "Tested at short (synthetic)"]
    assert [line[0] for line in lines] == [
        *("enough", "short (synthetic)", "Pooled (with synthetic sites)")
    ]
    _, enough, short = section(page, "performance").split("<h3")
    assert "imprecise" in short and "imprecise" not in enough
    assert "Synthetic data at short" in page.split("</header>")[0]
    assert "Research software" in page
    assert not re.search(r'src="(?!data:)|href="(?!#|data:)|url\((?!%23)|@import|<script', page)


def test_alert_rates_that_give_away_a_small_count_are_withheld(warehouse, site_rows):
    home = warehouse(site_rows("large", 1000), site_rows("small", 100))
    page = report_of(home, strategies=["local"], threshold="specificity=0.9")
    large, small = (results_at(page, site, "results_alerts")[0] for site in ("large", "small"))
    assert float(large[1].split()[0]) == pytest.approx(0.9, abs=0.03)
    assert small == ["withheld"] * 4


def test_an_adapted_model_has_its_own_line_for_each_source(warehouse, site_rows):
    home = warehouse(*(site_rows(name) for name in "abc"))
    page = report_of(home, strategies=["external", "fine_tuned"], holdout=True, folds=2)
    lines = {line[0]: line[1:] for line in saved_table(page, "matrix")[1:]}
    metrics = pd.read_csv(next(home.glob("results/*/metrics.csv")))
    for row in metrics.query("metric == 'auroc'").itertuples():
        line = row.train_sites if row.strategy == "external" else f"Fine-tuned, {row.train_sites}"
        assert lines[line]["abc".index(row.test_site)].startswith(f"{row.value:.2f}")
    assert len(lines) == 6


def test_the_loss_is_given_against_the_local_model_and_against_home(warehouse, site_rows):
    home = warehouse(site_rows("a"), site_rows("b"))
    page = report_of(home, strategies=["local", "external"], holdout=True, folds=2, answer=False)
    metrics = pd.read_csv(next(home.glob("results/*/metrics.csv"))).query("metric == 'auroc'")
    auroc = metrics.set_index(["train_sites", "test_site"])["value"]
    names = ("results_loss_in_transfer", "results_other_losses")
    lines = [results_at(page, "a", name)[-1] for name in names]
    expected = [auroc[site, site] - auroc["b", "a"] for site in "ab"]
    assert [float(line[-1].split()[0]) for line in lines] == pytest.approx(expected, abs=0.001)


def test_table_one_takes_a_lagged_concept_once_and_with_its_unit(warehouse, site_rows):
    names = {"lactate": "lactate_last_1h_lag1", "noise_0": "lactate_last_1h_lag2"}
    home = warehouse(site_rows("a").rename(columns=names))
    rows = saved_table(report_of(home, strategies=["local"], folds=2), "table_1")
    assert [row[0] for row in rows if "lactate" in row[0]] == ["lactate_last_1h_lag1 (mmol/L)"]


def test_outcomes_that_differ_between_sites_are_named(warehouse, site_rows, capsys):
    definitions = {"a": "sepsis3", "b": "antibiotics_only"}
    home = warehouse(*(site_rows(k).assign(label_definition=v) for k, v in definitions.items()))
    page = report_of(home, strategies=["external"])
    for text in (page, capsys.readouterr().out):
        assert "a: sepsis3; b: antibiotics_only" in text
    metrics = pd.read_csv(next(home.glob("results/*/metrics.csv")))
    assert (metrics["label_definition"] == metrics["test_site"].map(definitions)).all()
    assert (metrics["train_label_definition"] == metrics["train_sites"].map(definitions)).all()
    assert "defined differently" in next(home.glob("results/*/summary.csv")).read_text()
    assert "defined differently" not in report_of(home, sites=["a"])


def test_a_model_that_knows_nothing_has_an_auroc_of_a_half_everywhere(warehouse, site_rows, capsys):
    # With nothing to learn from, each fold gets its training rows' event rate: the worst case.
    frames = [site_rows(name, events=12, noise_features=0) for name in "ab"]
    home = warehouse(*(each.assign(lactate=1.0, sex="male") for each in frames))
    page = report_of(home, strategies=["local"])
    (folder,) = home.glob("results/*")
    value = pd.read_csv(folder / "metrics.csv").set_index("metric")["value"]
    assert (value["auroc_all_pairs"] < 0.45).all()
    assert value["auroc"].tolist() == pytest.approx([0.5, 0.5])
    assert saved_table(page, "matrix")[1][1].startswith("0.50 ")
    assert len(re.findall(r"local +0.50 ", capsys.readouterr().out)) == 2
    summary = pd.read_csv(folder / "summary.csv").set_index("metric")["value"]
    assert summary["auroc"] == pytest.approx(0.5)


def test_sections_come_in_order_and_figures_keep_names_as_text(warehouse, site_rows):
    hostile = "<script>$x^$ & \x01"
    frames = [site_rows(name, 300) for name in (hostile, *"bcde")]
    home = warehouse(*frames, sites={hostile: {"is_synthetic": True}})
    page = report_of(home, strategies=["local", "pooled", "leave_one_out"], folds=2)
    order = "answer performance cohort patients missing methods appendix matrix losses summary"
    found = re.findall('<section id="(.*?)"', page)
    assert [name for name in found if name in order.split()] == order.split()
    assert "<script" not in page
    texts = {
        path.stem: " ".join(ElementTree.parse(path).getroot().itertext())
        for path in home.glob("results/*/figures/*.svg")
    }
    curves = {"roc", "precision_recall", "calibration", "risks_by_outcome", "decision_curve"}
    assert all("synthetic" in texts[name] for name in (*curves, "forest", "flow"))
    assert "<script>$x^$ &" in texts["roc"]


def test_overwriting_removes_the_earlier_runs_files_and_none_of_the_users(warehouse, site_rows):
    home = warehouse(site_rows("a"))
    theirs = [home / name for name in ("figures/flow.svg", "analyses/mine.csv", "notes.csv")]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    evaluate(Settings("mortality", ["logistic"], analyses=["table_one"]), home, home, jobs=1)
    assert (home / "analyses/table_one_values.csv").exists()
    record = json.loads((home / "run.json").read_text())
    record["files"].append("figures/../notes.csv")
    (home / "run.json").write_text(json.dumps(record))
    evaluate(Settings("mortality", ["logistic"]), home, home, overwrite=True, jobs=1)
    assert not list(home.glob("*/table_one*"))
    assert sorted(path.name for path in home.glob("figures/flow*")) == ["flow-2.svg", "flow.svg"]
    assert [path.read_text() for path in theirs] == ["mine"] * 3


def test_data_quality_shows_no_small_count_and_no_value(warehouse, site_rows):
    home = warehouse(site_rows("a", 60), site_rows("b", 60))
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("""
            create schema quality; create schema seeds;
            create table quality.ledger as from (values ('a', 'kept', 9259),
                ('a', 'out_of_bounds', 3086), ('b', 'kept', 57), ('b', 'no_stay', 3),
                ('unused', 'kept', 50)) t(site, outcome, row_count);
            create table quality.coverage as select 'a' site, 'ph' concept, 'not_reported' status;
            create table seeds.concept_sets as select 'ph' concept, 'routine' concept_set;
            create table quality.unit_checks as select 'b' site, 'creatinine' concept,
                'mg/dL' declared_unit, 'umol/L' likely_unit, 88.417 median_value;
        """)
    page = report_of(home, strategies=["local"], folds=2)
    ledger, coverage, units = saved_tables(page, "quality")
    assert ledger[1:] == [
        ["a", "about 12,000", "75%", "out of bounds", "recorded"],
        ["b", "withheld", "withheld", "", "recorded"],
    ]
    assert coverage[1] == ["a", "0", "0", "1", "ph"]
    assert units[1] == ["b", "creatinine", "mg/dL", "umol/L"]
    doubt = "Values of creatinine do not look like"
    assert doubt not in page.split('<nav id="contents"')[0]


def test_what_did_not_run_leaves_no_trace_on_the_page_and_is_explained_in_the_terminal(
    warehouse, site_rows, capsys
):
    page = report_of(warehouse(site_rows("a")), folds=2, analyses=["shift"])
    assert "Not run" not in page and 'id="shift"' not in page
    assert "shift. Not run:" in capsys.readouterr().out


def test_missing_inputs_are_given_by_site_and_no_small_group_is_counted(warehouse, site_rows):
    a, b = site_rows("a", 400), site_rows("b", 400)
    a["lactate"] = a["lactate"].mask(a.index < 100)
    b["lactate"] = b["lactate"].mask(b.index < 6)
    b["noise_0"] = float("nan")
    page = report_of(warehouse(a, b), strategies=["external"], folds=2, answer=False)
    by_input = {name: shares for name, *shares in saved_table(page, "missing")}
    assert by_input["lactate"] == ["25%", "a few patients"]
    assert by_input["noise_0"] == [f"{a['noise_0'].isna().mean():.0%}", "100%"]
    notice = "No test row at b has a value of noise_0"
    assert notice in section(page, "performance").split("<h3")[2] and page.count(notice) == 1


def test_the_private_copy_withholds_nothing_and_has_the_same_numbers(warehouse, site_rows):
    home = warehouse(site_rows("few", events=7), site_rows("plain", 600), excluded=(40, 3, 20, 2))
    shared = report_of(home, folds=3, exact=True)
    private = next(home.glob("results/*/report-PRIVATE.html")).read_text(encoding="utf-8")
    assert "PRIVATE" not in shared and "do not share" in private
    assert saved_table(private, "cohort")[1] == ["few", "100", "200", "7 (3.5%)"]
    assert [row[2] for row in saved_table(private, "flow")[2:6]] == ["40", "3", "20", "2"]
    assert "withheld" not in str([saved_tables(private, name) for name in ("results", "table_1")])
    assert "performance_few.svg" in private and "performance_few.svg" not in shared
    assert saved_table(private, "answers") == saved_table(shared, "answers")
    assert results_at(private, "plain")[0] == results_at(shared, "plain")[0]


def test_an_advised_correction_is_shown_with_the_numbers_of_its_strategy(warehouse, site_rows):
    home = warehouse(site_rows("a", 2400).eval("lactate = 3 * lactate"), site_rows("b", 2400))
    page = report_of(home, strategies=["external"], folds=3)
    (folder,) = home.glob("results/*")
    assert saved_table(page, "performance")[1][0] == "Advised. Trained at b, then recalibrated"
    assert set(pd.read_csv(folder / "metrics.csv")["strategy"]) == {"external"}
    asked = api.evaluate("mortality", ["logistic"], ["recalibrated"], home=home, folds=3).metrics
    shown = pd.read_csv(folder / "analyses" / "performance_leading.csv").query("test_site == 'a'")
    both = shown.merge(asked, on=["strategy", "test_site", "metric"])
    assert len(both) == len(shown) > 10
    for column in ("value", "ci_low"):
        assert both[f"{column}_x"].tolist() == pytest.approx(
            both[f"{column}_y"].tolist(), nan_ok=True
        )


def test_the_terminal_lists_five_sites_whole_and_wraps_no_name(warehouse, site_rows, capsys):
    names = [f"synthetic_hospital_{number}" for number in range(5)]
    settings = Settings("mortality", ["logistic", "tree", "news"], folds=2, answer=False)
    evaluate(settings, warehouse(*map(site_rows, names)), jobs=1)
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert all(f"At {name}" in lines for name in names)
    assert sum(line.startswith("leave_one_out") for line in lines) % 5 == 0
    assert "from" not in lines


def test_a_model_of_a_few_events_does_not_show_their_rate_elsewhere(warehouse, site_rows):
    home = warehouse(site_rows("large", 1500), site_rows("small", events=7))
    page = report_of(home, strategies=["local", "external"], folds=3)
    by_model = {row[0]: row[1:] for row in saved_table(page, "performance")}
    auroc, *of_risks = by_model["Trained at small"]
    assert auroc.startswith("0.") and of_risks == ["withheld"] * 3
    assert set(results_at(page, "large", "results_calibration")[-1]) == {"withheld"}
    curves = pd.read_csv(next(home.glob("results/*/analyses/calibration_curves.csv")))
    assert "local" in set(curves["strategy"]) and "external" not in set(curves["strategy"])
    assert "850 patients at 2 sites" in words(page)


def test_a_net_benefit_that_would_count_a_few_is_a_range_that_holds_it(tmp_path):
    # At 20%, 116 events alert and 4 do not. So do 100 and 380 of the others.
    rows = pd.DataFrame({"site": "a", "label": [1] * 120 + [0] * 480, "patient_id": range(600)})
    rows["risk"] = [0.1] * 4 + [0.6] * 216 + [0.1] * 380
    validated = api.validate(rows, column="risk", strategies=["as_given"], answer=False)
    page = validated.save(tmp_path / "run").read_text(encoding="utf-8")
    assert 0.14 < (116 - 100 / 4) / 600 < 0.16
    assert saved_table(page, "performance")[1][-1] == "between 0.14 and 0.16"


def test_a_tiny_site_is_not_taken_for_missing_inputs_or_for_everyones_outcome(warehouse, site_rows):
    frames = site_rows("a", 600, noise_features=0), site_rows("tiny", 8, noise_features=0)
    text = words(report_of(warehouse(*frames), folds=2))
    assert "2 of the 3 inputs are missing at times" in text  # sex, and never_recorded
    assert "The share with the outcome is" not in text
    assert "about 300 patients at 2 sites" in text.lower()


def test_a_weighted_sample_is_judged_at_its_populations_rate(warehouse, site_rows):
    rows = site_rows("a", 1000).eval("sampling_weight = 10 - 9 * label")
    page = report_of(warehouse(rows), folds=2)
    rate = rows["label"].sum() / rows["sampling_weight"].sum()
    assert f"{rate:.1%} of stays in the population" in words(page)
    assert saved_table(page, "performance")[0][-1] == "Net benefit at 5%"
