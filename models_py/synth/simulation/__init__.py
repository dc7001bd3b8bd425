"""One seeded simulation of patient courses, independent of any format."""

import zlib

import numpy as np

from models_py.base.errors import WardhouseError
from models_py.synth.course import Course
from models_py.synth.profiles import TEACHING, Profile
from models_py.synth.simulation.charting import chart
from models_py.synth.simulation.episodes import simulate_episodes
from models_py.synth.simulation.stays import (
    STAY_COLUMNS,
    any_death_minutes,
    cut_into_stays,
    hours_by_stay,
)
from models_py.synth.simulation.treatments import treatment_intervals

FEWEST_STAYS = 20


def site_generator(stays: int, seed: int, profile: Profile) -> np.random.Generator:
    if stays < FEWEST_STAYS:
        raise WardhouseError(f"A synthetic site needs at least {FEWEST_STAYS} stays, not {stays}.")
    if seed < 0:
        raise WardhouseError(f"The seed must be 0 or more, not {seed}.")
    # Not hash(), which differs from one process to the next.
    return np.random.default_rng([seed, zlib.crc32(profile.name.encode())])


def simulate(stays: int, seed: int = 0, profile: Profile = TEACHING) -> Course:
    """Simulate `stays` ICU stays. Another seed or profile name gives other patients."""
    rng = site_generator(stays, seed, profile)
    episodes, episode_hours = simulate_episodes(stays, profile, rng)
    unit_stays = cut_into_stays(episodes, stays, profile.unit_move_share, rng)
    hours = hours_by_stay(episode_hours, unit_stays)
    measurements = chart(unit_stays, hours, profile, rng)
    return Course(
        stays=unit_stays[STAY_COLUMNS].assign(any_death_minute=any_death_minutes(unit_stays, rng)),
        measurements=measurements,
        treatments=treatment_intervals(hours),
    )
