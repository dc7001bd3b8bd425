"""How one simulated site differs from another."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Profile:
    name: str
    hospitals: int = 1

    # Case mix. Severity is in standard deviations of the patients arriving at a unit.
    mean_age: float = 64
    mean_severity: float = 0
    surgical_share: float = 0.3

    # Practice.
    intubation_threshold: float = 1.1
    pressor_threshold: float = 1.2
    transfusion_trigger_g_dl: float = 7.5
    # Of long stays, those that go on in another ICU or a step-down unit.
    unit_move_share: float = 0.1

    # The failure that this site copes with worst: "brain", "circulation", "kidneys" or "lungs".
    # A model that learnt it here expects it elsewhere, in vain.
    deadliest_organ: str = "lungs"
    # Log hazard of death per standard deviation of a patient's usual albumin.
    # A positive number plants an effect that is the reverse of other sites'.
    albumin_effect: float = -0.6
    # A hazard that is the same for every patient, so that nothing in the record foretells it.
    unforeseeable_deaths_per_hour: float = 0

    # Charting.
    monitor_readings_per_hour: int = 1
    monitor_every_hours: int = 1  # the hours between have no readings
    nursing_every_hours: int = 4
    labs_every_hours: int = 24
    lab_delay_minutes: int = 70
    arterial_line_share: float = 0.35
    # Added to every charted value of a concept, as by another assay or another habit.
    charting_bias: Mapping[str, float] = field(default_factory=dict)


TEACHING = Profile("teaching")

REFERRAL = Profile(
    "referral",
    mean_age=60,
    mean_severity=0.1,
    surgical_share=0.5,
    intubation_threshold=0.4,
    transfusion_trigger_g_dl=8.5,
    deadliest_organ="kidneys",
    albumin_effect=-0.2,
    labs_every_hours=12,
    lab_delay_minutes=50,
    arterial_line_share=0.6,
    charting_bias={"lactate": 0.6, "map": 5},
)

MUNICIPAL = Profile(
    "municipal",
    mean_age=70,
    surgical_share=0.4,
    pressor_threshold=0.9,
    deadliest_organ="kidneys",
    lab_delay_minutes=60,
    arterial_line_share=0.7,
)

COMMUNITY = Profile(
    "community",
    hospitals=5,
    mean_age=68,
    mean_severity=-0.15,
    surgical_share=0.15,
    intubation_threshold=1.5,
    pressor_threshold=1.5,
    transfusion_trigger_g_dl=7,
    deadliest_organ="circulation",
    albumin_effect=0,
    monitor_readings_per_hour=2,
    nursing_every_hours=6,
    lab_delay_minutes=95,
    arterial_line_share=0.15,
    charting_bias={"respiratory_rate": 3, "temperature": -0.3, "bicarbonate": 2},
)

# OMOP and CLIF list locations, not stays, so these two sites have no moves to tell stays apart by.
REGIONAL = Profile(
    "regional",
    mean_age=66,
    surgical_share=0.4,
    unit_move_share=0,
    deadliest_organ="brain",
    albumin_effect=-0.4,
    charting_bias={"heart_rate": -4},
)

NETWORK = Profile(
    "network",
    hospitals=3,
    mean_age=61,
    surgical_share=0.2,
    pressor_threshold=1,
    unit_move_share=0,
    deadliest_organ="circulation",
    lab_delay_minutes=45,
)

EMERGENCY = Profile("emergency", mean_age=50)

UNIVERSITY = Profile(
    "university",
    mean_age=63,
    surgical_share=0.45,
    intubation_threshold=0.7,
    pressor_threshold=1,
    deadliest_organ="brain",
    albumin_effect=-0.4,
    monitor_readings_per_hour=2,
    lab_delay_minutes=45,
    arterial_line_share=0.9,
    charting_bias={"map": -3},
)

POSTOPERATIVE = Profile(
    "postoperative",
    mean_severity=-0.05,
    surgical_share=0.65,
    intubation_threshold=0.3,
    pressor_threshold=0.9,
    transfusion_trigger_g_dl=8,
    deadliest_organ="circulation",
    albumin_effect=-0.3,
    nursing_every_hours=8,
    arterial_line_share=0.9,
    charting_bias={"temperature": 0.2},
)
