import pandas as pd
import pytest

from models_py.base.errors import WardhouseError
from models_py.bundles.moments import read_moments

CLEAN = "site,stay_id,minute\nNA,9007199254740993,1440\n=A+E,7,60\n"
EXPECTED = {"site": ["NA", "=A+E"], "stay_id": [2**53 + 1, 7], "minute": [1440, 60]}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n").replace("60", "60,0"),
        "Our patients\n\n" + CLEAN.replace("site,stay_id", " Site , STAY_ID") + ",,\n",
        CLEAN.replace("=A+E,7", "'=A+E, 7.0 "),
    ],
    ids=["clean", "windows", "title", "our own csv"],
)
def test_untidy_files_give_the_same_moments(tmp_path, text):
    (tmp_path / "at.csv").write_bytes(text.encode())
    assert read_moments(tmp_path / "at.csv").to_dict("list") == EXPECTED


def test_parquet_with_prediction_minutes(tmp_path):
    rows = pd.DataFrame(EXPECTED).rename(columns={"minute": "prediction_minute"})
    rows.assign(label=1).to_parquet(tmp_path / "at.parquet")
    assert read_moments(tmp_path / "at.parquet").to_dict("list") == rows.to_dict("list")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Empty"),
        (CLEAN.replace("minute", "hour"), "no column minute"),
        (CLEAN.replace("1440", "1.000"), "minute holds '1.000'"),
        (CLEAN.replace(",7,", ",,"), "stay_id holds ''"),
        (CLEAN.replace("1440", "1,440"), "row 2 has 4 fields"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "at.csv").write_text(text)
    with pytest.raises(WardhouseError, match=f"at.csv: .*{cause}"):
        read_moments(tmp_path / "at.csv")
