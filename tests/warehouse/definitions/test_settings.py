"""An outcome in the unit, or in hospital, ends with that setting."""

from models_py.warehouse.store import Store
from tests.support import rows
from tests.warehouse.test_follow_up import labels_of

# In hours. The prediction is at 24 h, and the horizon 28 days.
STAYS = """id,left,discharged,death,unit_death,hospital_death,went_to
in_unit,30,30,30,1,1,died
on_ward,30,50,50,0,1,ward
on_ward_without_flags,30,50,50,,,ward
on_ward_untimed,30,,,0,1,ward
at_home,30,200,480,0,0,ward
at_home_without_flags,30,200,480,,,ward
place_unknown,30,,480,0,,ward
only_a_destination,700,700,,,,died
"""
MAPPING = """
stays:
  file: stays.csv
  stay_id: id
  end: {column: left, unit: hours}
  hospital_discharge: {column: discharged, unit: hours}
  death: {column: death, unit: hours}
  died_in_unit: unit_death
  died_in_hospital: hospital_death
  discharged_to: went_to
tables:
  pulses:
    file: pulses.csv
    stay_id: id
    time: {column: hour, unit: hours}
    columns: {pulse: {concept: heart_rate, unit: /min}}
"""
# The arguments, and each stay's label in the order above; - is left out.
COHORTS = {
    "in_unit": ('followed_until="unit"', "1 0 0 0 0 0 0 -"),
    "in_hospital": ('followed_until="hospital"', "1 1 1 - 0 0 - -"),
    "in_unit_after_gap": ('followed_until="unit", gap_hours=48', "- 0 0 0 0 0 0 -"),
    "anywhere": ('followed_until="365 * 1440"', "1 1 1 - 1 1 1 -"),
}


def test_a_death_counts_only_in_the_setting(tmp_path):
    death = "onset='death_minute', horizon_hours=28 * 24"
    found = labels_of(tmp_path, STAYS, MAPPING, COHORTS, death)
    assert found == {name: labels for name, (_, labels) in COHORTS.items()}
    with_onset = "select label from cohorts.in_unit where onset_minute is not null"
    assert rows(Store(tmp_path), with_onset) == [(1,)]
