"""`wardhouse tables`, from a run's folder alone."""

import json
import re
import shutil
import subprocess

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from models_py import api
from models_py.analyses.report.blocks import Section, Table
from models_py.analyses.report.drawing import canvas
from models_py.base.privacy import WITHHELD
from models_py.base.spreadsheet import from_safe_csv
from models_py.evaluation.extra_files import ExtraFiles
from tests.support import wardhouse

AWKWARD = [
    "=SUM(A1)",
    r"\input{x} 50% & $a_b^c$ #1 ~",
    '[St Mary\'s] <w:b/> -- "ICU"',
    "*Köln ≥ 5 µg β 北京",
    "NA",
    "007",
    "-0.50",
]


def figure(name, columns):
    with canvas(columns, columns, row_inches=0.8) as page:
        page.panels[0].set_title("Costs in $")
        return page.picture(name, f"How to read {name}.", f"What {name} shows.")


def write_run(folder, page):
    folder.mkdir()
    files = ExtraFiles(folder, [])
    texts = {"exhibits.json": json.dumps(files.add_exhibits(page))} | files.texts
    record = {"task": "mortality", "created": "2026-01-02T03:04", "cautions": ["Few events."]}
    for path, text in (texts | {"run.json": json.dumps(record)}).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def awkward(tmp_path):
    """In the order of no page, with users' text wherever it can stand."""
    names = pd.DataFrame({AWKWARD[0]: AWKWARD, AWKWARD[1]: [f"bell\a {'W' * 70}"] * len(AWKWARD)})
    wide = pd.DataFrame([["0.82 (0.70-0.91)"] * 14], columns=[f"hospital_{n}" for n in range(14)])
    page = {
        "matrix": Section("Every pair", [Table("Wide.", wide, "matrix")]),
        "cohort": Section("Who", [Table(AWKWARD[1], names, "flow")]),
        "patients": Section("Patients", [Table("Part.", names.iloc[:1], "table_1")] * 2),
        "methods": Section("Methods", [Section(AWKWARD[2], [" ".join(AWKWARD)])]),
    }
    return write_run(tmp_path / "run", page)


def tables(run, *flags):
    result = wardhouse("tables", str(run), *map(str, flags), home=run.parent)
    assert result.exit_code == 0, result.output
    return result.output


def refusal(run, *flags):
    result = wardhouse("tables", str(run), *map(str, flags), home=run.parent)
    assert result.exit_code == 1
    return result.output


def cells_of(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def read_csv(path):
    return pd.read_csv(path, header=None, dtype=str, na_filter=False)


def test_word_has_the_run_s_tables_and_the_private_copy_withholds_nothing(
    site_rows, tmp_path, monkeypatch
):
    monkeypatch.setattr("models_py.export.manuscript.figures.DOTS_AN_INCH", 40)
    rows = site_rows("north", 240)[["site", "patient_id", "label", "lactate"]]
    rows["dialysis"] = (rows.index < 6) * 1.0
    run = tmp_path / "run"
    api.evaluate(rows, ["logistic"], ["local"], folds=2, exact=True).save(run)
    (run / "predictions.parquet").unlink()

    assert "PRIVATE" not in tables(run)
    shared = docx.Document(run / "manuscript-docx/manuscript.docx")
    found = list(map(cells_of, shared.tables))
    saved = [from_safe_csv(read_csv(path)).to_numpy().tolist() for path in run.glob("tables/*")]
    assert sorted(found) == sorted(saved)
    assert ["Stays", "240"] in found[0] and len(found[-1]) == 1 + 52
    text = "\n".join(paragraph.text for paragraph in shared.paragraphs)
    assert "\nTable 1. " in text and "Patients were split into 2 folds" in text
    assert len(shared.inline_shapes) == len(list(run.glob("figures/*"))) > 0
    (coefficients,) = (table for table in found if "Odds ratio" in table[0])
    assert WITHHELD in next(row for row in coefficients if row[0] == "dialysis")

    assert "PRIVATE" in tables(run, "--exact")
    folder = run / "manuscript-PRIVATE-docx"
    assert all("PRIVATE" in path.name for path in folder.rglob("*.*"))
    private = docx.Document(folder / "manuscript-PRIVATE.docx")
    assert all("PRIVATE" in part.header.paragraphs[0].text for part in private.sections)
    assert not any(WITHHELD in row for table in private.tables for row in cells_of(table))


def test_a_paper_s_order_and_numbers_and_users_text_in_word(awkward):
    tables(awkward)
    document = docx.Document(awkward / "manuscript-docx/manuscript.docx")
    texts = [paragraph.text for paragraph in document.paragraphs if paragraph.text]
    assert texts[2:] == [
        *("To bear in mind", "Few events.", "Methods", AWKWARD[2], " ".join(AWKWARD)),
        *("Patients", "Table 1a. Part.", "Table 1b. Part.", "Who", f"Table 2. {AWKWARD[1]}"),
        *("Supplement", "Every pair", "Table S1. Wide."),
    ]
    assert [row[0] for row in cells_of(document.tables[2])] == [AWKWARD[0], *AWKWARD]
    widths = [round(sum(column.width.mm for column in it.columns)) for it in document.tables]
    assert widths == [180, 180, 180, 267]
    assert [round(part.page_width.mm) for part in document.sections] == [210, 297, 210]


def test_a_spreadsheet_gets_no_formula_and_keeps_numbers(awkward):
    tables(awkward, "--format", "csv")
    folder = awkward / "manuscript-csv"
    guarded = ["'=SUM(A1)", *AWKWARD[1:]]
    assert list(read_csv(folder / "tables/table_2_flow.csv")[0]) == [guarded[0], *guarded]
    text = (folder / "manuscript.txt").read_text("utf-8")
    named = re.findall(r"\[(tables/.+?)\]", text)
    assert len(named) == 4 and all((folder / path).is_file() for path in named)


def test_latex_gets_no_command_of_the_user_s(awkward):
    tables(awkward, "--format", "latex")
    folder = awkward / "manuscript-latex"
    table = (folder / "tables/table_2_flow.tex").read_text("utf-8").replace(r"\allowbreak{}", "")
    assert r"\textbackslash{}input\{x\} 50\% \& \$a\_b\textasciicircum{}c\$ \#1" in table
    assert "\n{[}St Mary's{]}" in table and r"$\geq$ 5 µg $\beta$" in table
    inputs = re.findall(r"\\input\{(.+?)\}", (folder / "manuscript.tex").read_text("utf-8"))
    assert len(inputs) == 4 and all((folder / path).is_file() for path in inputs)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_with_nothing_beyond_its_column(awkward):
    tables(awkward, "--format", "latex")
    command = ["pdflatex", "-interaction=nonstopmode", "manuscript.tex"]
    done = subprocess.run(command, cwd=awkward / "manuscript-latex", capture_output=True)
    assert done.returncode == 0 and b"Overfull" not in done.stdout


def test_figures_have_a_journal_s_width_and_formats_can_share_a_folder(tmp_path):
    page = {"performance": Section("How well", [figure("narrow", 1), figure("wide", 3)])}
    run, out = write_run(tmp_path / "run", page), tmp_path / "paper"
    tables(run, "--out", out)
    tables(run, "--out", out, "--format", "latex")
    for stem, millimetres in (("figure_1_narrow", 90), ("figure_2_wide", 180)):
        for suffix in ("png", "tif"):
            with Image.open(out / f"figures/{stem}.{suffix}") as image:
                assert image.info["dpi"] == pytest.approx((600, 600), abs=0.1)
                assert image.width / 600 * 25.4 == pytest.approx(millimetres, abs=0.1)
                assert np.asarray(image).min() < 50  # black letters
        pdf = (out / f"figures/{stem}.pdf").read_bytes()
        points = float(re.search(rb"/MediaBox ?\[0 0 ([\d.]+)", pdf)[1])
        assert points / 72 * 25.4 == pytest.approx(millimetres, abs=0.1) and b"DejaVuSans" in pdf
    document = docx.Document(out / "manuscript.docx")
    assert [round(shape.width.mm) for shape in document.inline_shapes] == [90, 180]
    assert document.element.xpath("//wp:docPr/@descr") == ["What narrow shows.", "What wide shows."]


def test_no_file_is_replaced(awkward, tmp_path):
    tables(awkward, "--format", "latex")
    edited = awkward / "manuscript-latex/manuscript.tex"
    edited.write_text("My own words")
    assert "manuscript-latex-2" in tables(awkward, "--format", "latex")
    assert "already there" in refusal(awkward, "--format", "latex", "--out", edited.parent)
    assert edited.read_text() == "My own words"


def test_a_folder_that_will_not_do_is_refused_with_the_next_step(awkward):
    assert "not the folder of a run" in refusal(awkward.parent)
    assert f"wardhouse rerun {awkward} --exact" in refusal(awkward, "--exact")
    (awkward / "tables/flow.csv").unlink()
    assert "flow.csv" in refusal(awkward)
    (awkward / "exhibits.json").unlink()  # as an earlier version left it
    assert f"`wardhouse rerun {awkward}`" in refusal(awkward)
    assert not list(awkward.glob("manuscript*"))
