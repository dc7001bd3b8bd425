"""In a user's own cohort, an outcome that nobody could have seen is unknown, not no."""

from models_py.warehouse.store import Store
from tests.sources.local.extracts import write_extract
from tests.support import build, dbt, rows, wardhouse, write_sites

# In hours. The prediction is at 24 h, so a horizon of 48 h ends at 72 h.
STAYS = """id,left,seen,discharged,death,unit_death,hospital_death,ulcer,ulcer_charted
unit_death,50,,50,50,1,1,,
ward_death,30,,71,71,0,1,,
later_death,30,,72,72,0,1,,
untimed_unit_death,,80,,,1,1,,
untimed_ward_death,80,,,,0,1,,
early_discharge,30,,71,,0,0,,
late_discharge,30,,72,,0,0,40,40
unknown_after_short_stay,71,,200,,0,,25,25
unknown_after_long_stay,72,,200,,0,,23,25
record_stops,,71,,,,,,
record_goes_on,,72,,,,,23,23
"""
MAPPING = """
stays:
  file: stays.csv
  stay_id: id
  end: {column: left, unit: hours}
  observed_until: {column: seen, unit: hours}
  hospital_discharge: {column: discharged, unit: hours}
  death: {column: death, unit: hours}
  died_in_unit: unit_death
  died_in_hospital: hospital_death
  outcomes:
    ulcer: {column: ulcer, unit: hours}
    charted: {column: ulcer_charted, unit: hours}
tables:
  pulses:
    file: pulses.csv
    stay_id: id
    time: {column: hour, unit: hours}
    columns: {pulse: {concept: heart_rate, unit: /min}}
"""
ULCER = "onset=\"outcomes['ulcer']::double\""
# The arguments, and each stay's label in the order above; - is left out.
COHORTS = {
    "death": ('onset="death_minute"', "1 1 0 - - - 0 - 0 - 0"),
    "hospital_death": ('onset="death_minute", followed_until="hospital"', "1 1 0 - - 0 0 - 0 - 0"),
    "registry": ('onset="death_minute", followed_until="365 * 1440"', "1 1 0 - - 0 0 0 0 0 0"),
    "unit_death": ('onset="if(died_in_unit, death_minute, null)"', "1 0 0 - 0 0 0 0 0 - 0"),
    "ulcer": (ULCER, "0 0 0 0 0 0 1 1 - - -"),
    "charted_late": (
        ULCER + ", onset_known=\"outcomes['charted']::double\"",
        "0 0 0 0 0 0 1 1 1 - -",
    ),
    "seen_in_unit": (ULCER + ', followed_until="los_minutes"', "- - - - 0 - 1 1 - - -"),
    "gap": (ULCER + ", gap_hours=2", "0 0 0 0 0 0 1 - - - -"),
    "gap_labelled": (ULCER + ", gap_hours=2, gap_label=true", "0 0 0 0 0 0 1 1 - - -"),
}


def write_cohort(home, name, arguments):
    model = "{{ wardhouse.cohort(predict_at='24 * 60', " + arguments + ") }}"
    (home / f"models/cohorts/{name}.sql").write_text(model)


def labels_of(home, stays, mapping, cohorts, shared_arguments):
    """Builds each cohort, and gives its labels in the order of `stays`."""
    ids = [line.split(",")[0] for line in stays.splitlines()[1:]]
    assert wardhouse("init", str(home), home=home).exit_code == 0
    files = {"stays.csv": stays, "pulses.csv": f"id,hour,pulse\n{ids[0]},1,80\n"}
    write_sites(home, {"ours": write_extract(home, "ours", mapping, files)})
    for name, (arguments, _) in cohorts.items():
        write_cohort(home, name, f"{shared_arguments}, {arguments}")
    build(home, "--select", *(f"+{name}" for name in cohorts), "--indirect-selection", "empty")

    found = {}
    for name in cohorts:
        query = f"select source_stay_id, label from cohorts.{name} join core.stays using (stay_id)"
        labels = dict(rows(Store(home), query))
        found[name] = " ".join(str(labels.get(each, "-")) for each in ids)
    return found


# One test, so that only one worker builds.
def test_labels(tmp_path):
    found = labels_of(tmp_path, STAYS, MAPPING, COHORTS, "horizon_hours=48")
    assert found == {name: labels for name, (_, labels) in COHORTS.items()}
    steps = "select criterion, remaining from cohorts.attrition where task = 'death' order by step"
    assert rows(Store(tmp_path), steps)[-2:] == [
        ("outcome not yet present", 11),
        ("outcome known", 6),
    ]

    write_cohort(tmp_path, "death", "label='died_in_unit', followed_until='unit'")
    assert "need onset with horizon_hours" in dbt(tmp_path, "parse").stdout
