"""What a model's errors cost when its risks are used to balance the nurses' workloads."""

import numpy as np
import pandas as pd

from models_py.analyses import views
from models_py.analyses.bench import Bench, NotApplicable
from models_py.analyses.nurses.assignment import TOLERANCE, assign, spread
from models_py.analyses.options import WARD_PATIENTS
from models_py.analyses.presenting import method, span
from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Block, Section, Table
from models_py.analyses.report.tables import Estimate
from models_py.comparison.bootstrap import Bootstrap, estimate
from models_py.comparison.predictions import RESULT_KEY, Key
from models_py.comparison.result import Result

LABEL = "Assigning nurses by predicted risk"
MOST_SITES = 2
FEWEST_WARDS = 5
NO_MODEL = "equal_numbers"
COLUMNS = [*RESULT_KEY, "nurses", "regret", "ci_low", "ci_high", "sd", "wards", "proven"]


def run(bench: Bench) -> Section:
    result = bench.result
    views.require_one_row_a_stay(result)
    views.require_whole_cohort(result)
    chosen = views.views(result)
    tables: list[Table] = []
    records, findings = [], []
    for site, label in {view.site: view.site_label for view in chosen}.items():
        reference, wards = _reference(result, site), _wards(result, site)
        if reference is None or len(wards) < FEWEST_WARDS or len(tables) == MOST_SITES:
            continue
        names = {reference: f"{result.models[reference.model].label}, trained locally"} | {
            key: view.model_title(result, key)
            for view in chosen
            for key in view.keys
            if view.site == site
        }
        if len(names) > 1:
            records.append(_regrets(bench, list(names), wards))
            tables.append(_table(records[-1], names, label))
            findings.append(_finding(records[-1], names, site))
    if not tables:
        raise NotApplicable(
            f"it needs a site with {FEWEST_WARDS * WARD_PATIENTS} tested patients, a local model "
            "and another result to compare with it."
        )
    regrets = pd.concat(records, ignore_index=True)
    text = (
        f"Test patients are drawn into wards of {WARD_PATIENTS}. Taking each model's risks as "
        "acuity, nurses are assigned so that the heaviest and lightest total are closest. True "
        "acuity is unknown, so a local model stands in for it. Regret is how much wider that gap "
        "is, by the stand-in's risks, than under its own assignment: 10 points are one patient's "
        f"risk of 10%. {regrets['proven'].mean():.0%} of assignments are proven within "
        f"{TOLERANCE:.0%} of a nurse's mean load of the best; the rest are the best found."
    )
    caution = "This measures agreement with a local model, not benefit to patients."
    blocks: list[Block] = [" ".join([*findings, caution]), *tables, method(text)]
    return Section(LABEL, blocks, {"regret": regrets})


def _reference(result: Result, site: str) -> Key | None:
    """Named beforehand: the model that scores best would be a choice made on test rows."""
    named = result.settings.acuity_model
    learners = sorted(result.models, key=lambda name: result.models[name].score is not None)
    keys = (
        Key(name, "local", site, site) for name in ([named] if named else ["xgboost", *learners])
    )
    return next((key for key in keys if key in result.scored), None)


def _wards(result: Result, site: str) -> np.ndarray:
    """A row of stay ids for each ward. No patient is in two, so the wards are independent."""
    rows = views.tested_stays(result, site).sample(frac=1, random_state=result.settings.seed)
    stays = rows.drop_duplicates("patient")["stay_id"].to_numpy()
    wards = min(len(stays) // WARD_PATIENTS, result.settings.wards)
    return stays[: wards * WARD_PATIENTS].reshape(wards, WARD_PATIENTS)


def _regrets(bench: Bench, keys: list[Key], wards: np.ndarray) -> pd.DataFrame:
    """The first result is the reference."""
    settings, acuities = bench.result.settings, []
    for key in keys:
        risk = bench.result.by_result[key].query("repeat == 0").set_index("stay_id")
        acuities.append(risk["prediction"].loc[wards.ravel()].to_numpy().reshape(wards.shape))
    by_ward = np.stack(acuities, axis=1)
    jobs = [(ward, nurses) for nurses in settings.nurses for ward in by_ward]
    outcomes = np.array(bench.map(ward_regrets, jobs, "Assigning nurses"))
    bootstrap = Bootstrap(pd.RangeIndex(len(wards)), settings.seed)
    keys = [*keys, Key(model=NO_MODEL, strategy="", train_sites="", test_site=keys[0].test_site)]
    records = []
    for nurses, part in zip(settings.nurses, np.split(outcomes, len(settings.nurses)), strict=True):
        regrets, is_proven = part[:, 0], part[:, 1]  # each by ward (row) and result (column)
        for key, regret, proven in zip(keys, regrets.T, is_proven.mean(axis=0), strict=True):
            mean = estimate(bootstrap.totals(regret) / len(wards))
            records.append((*key, nurses, *mean, regret.std(ddof=1), len(wards), proven))
    table = pd.DataFrame(records, columns=COLUMNS)
    return table.assign(proven=table["proven"].where(table["model"] != NO_MODEL))


def ward_regrets(acuities: np.ndarray, nurses: int) -> tuple[np.ndarray, list[bool]]:
    """For each model (row), and then for dealing patients out in turn: regret, and if proven."""
    plans = [assign(acuity, nurses) for acuity in acuities]
    plans.append((np.arange(acuities.shape[1]) % nurses, False))
    gaps = np.array([spread(acuities[0], nurse, nurses) for nurse, _ in plans])
    # Another plan can beat the reference's own only by the solver's tolerance.
    return np.maximum(gaps - gaps[0], 0), [is_proven for _, is_proven in plans]


def _finding(regrets: pd.DataFrame, names: dict[Key, str], site: str) -> str:
    """With the first number of nurses."""
    nurses = regrets["nurses"].iloc[0]
    _, *by_model, no_model = 100 * regrets.loc[regrets["nurses"] == nurses, "regret"]
    by_name = {f"({name})": it for name, it in zip(list(names.values())[1:], by_model, strict=True)}
    return (
        f"At {site}, with {nurses} nurses for {WARD_PATIENTS} patients, other risks than the local "
        "model's widen the gap between the heaviest and the lightest load. In points of risk that "
        f"is {span(by_name, '{:.1f}'.format)}, against {no_model:.1f} with no model at all."
    )


def _table(regrets: pd.DataFrame, names: dict[Key, str], site_label: str) -> Table:
    reference, *others = names.values()
    cells = {"Risks from": [*others, "No model: equal numbers of patients"]}
    for nurses, by_result in regrets.groupby("nurses"):
        numbers = 100 * by_result[["regret", "ci_low", "ci_high"]].to_numpy()[1:]
        cells[f"{nurses} nurses"] = [Estimate(*row).text(1) for row in numbers]
    caption = (
        f"How much less even the loads are at {site_label} than under {reference}: the mean "
        "regret in points of risk, with 95% intervals."
    )
    return Table(caption, pd.DataFrame(cells))


NURSES = AnalysisSpec(label=LABEL, run=run)
