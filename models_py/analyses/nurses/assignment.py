"""Assign patients to nurses so that the heaviest and the lightest load are closest."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

# Of a nurse's mean load. Proving the last digits takes minutes, and risks are not that exact.
TOLERANCE = 0.01
MOST_NODES = 100  # a limit in seconds would make results depend on the machine
RESTARTS = 20


def spread(acuity: np.ndarray, nurse: np.ndarray, nurses: int) -> float:
    return float(np.ptp(np.bincount(nurse, acuity, nurses)))


def assign(acuity: np.ndarray, nurses: int) -> tuple[np.ndarray, bool]:
    """Each patient's nurse, and whether that is proven to be within TOLERANCE of the best."""
    order = np.argsort(-acuity, kind="stable")
    falling = acuity[order] * nurses / (acuity.sum() or 1)
    heaviest, lightest = _bounds(falling, nurses)
    nurse = _searched(falling, nurses, heaviest - lightest + TOLERANCE)
    is_proven = spread(falling, nurse, nurses) <= heaviest - lightest + TOLERANCE
    if not is_proven:
        nurse, is_proven = _solved(falling, nurses, nurse)
    return nurse[np.argsort(order)], is_proven


def _bounds(falling: np.ndarray, nurses: int) -> tuple[float, float]:
    """The heaviest load is at least the first, and the lightest at most the second."""
    patients, total = len(falling), falling.sum()
    share, extra = divmod(patients, nurses)
    heaviest = [falling[0], total / nurses]
    # Of the sickest k * nurses + 1 patients, some nurse has k + 1.
    heaviest += [falling[k * nurses - k : k * nurses + 1].sum() for k in range(1, share)]
    if extra:
        heaviest.append(falling[-extra * (share + 1) :].sum() / extra)
    lightest = []
    # Without the sickest k patients and their nurses, the other nurses share the rest.
    for k in range(nurses):
        share, extra = divmod(patients - k, nurses - k)
        fewer = nurses - k - extra
        lightest += [falling[k:].sum() / (nurses - k), falling[k : k + fewer * share].sum() / fewer]
    return max(heaviest), min(lightest)


def _searched(falling: np.ndarray, nurses: int, enough: float) -> np.ndarray:
    """The best of several starts, each evened out by moving or swapping patients."""
    generator = np.random.default_rng(0)
    # A patient of no acuity for each nurse makes a move one more swap.
    padded = np.append(falling, np.zeros(nurses))
    moved, plans = padded[:, None] - padded, []
    for _ in range(RESTARTS):
        nurse = generator.permutation(len(padded)) % nurses
        while True:
            nurse[len(falling) :] = np.arange(nurses)
            load = np.bincount(nurse, padded)[nurse]
            gain = moved * (load[:, None] - load - moved)  # in the sum of squared loads
            first, second = np.unravel_index(gain.argmax(), gain.shape)
            if gain[first, second] < 1e-12:
                break
            nurse[[first, second]] = nurse[[second, first]]
        plans.append(nurse[: len(falling)])
        if spread(falling, plans[-1], nurses) <= enough:
            break
    return min(plans, key=lambda nurse: spread(falling, nurse, nurses))


def _solved(falling: np.ndarray, nurses: int, so_far: np.ndarray) -> tuple[np.ndarray, bool]:
    """The integer programme, asked only for assignments that beat the best `so_far`.

    Its variables are a 0 or 1 for each patient and nurse, then the heaviest and lightest load.
    """
    patients, (heaviest, lightest) = len(falling), _bounds(falling, nurses)
    choices = patients * nurses
    objective = np.append(np.zeros(choices), [1, -1])
    loads, ones = np.kron(falling, np.eye(nurses)), np.ones((nurses, 1))
    one_nurse = np.kron(np.eye(patients), np.ones(nurses))
    # Nurses are alike, so the k-th patient need only choose among the first k.
    allowed = np.tri(patients, nurses).ravel()
    solution = milp(
        objective,
        integrality=objective == 0,
        bounds=Bounds([*np.zeros(choices), heaviest, 0], [*allowed, np.inf, lightest]),
        constraints=[
            LinearConstraint(np.hstack([one_nurse, np.zeros((patients, 2))]), 1, 1),
            LinearConstraint(np.hstack([loads, -ones, 0 * ones]), ub=0),
            LinearConstraint(np.hstack([loads, 0 * ones, -ones]), lb=0),
            LinearConstraint(objective, ub=spread(falling, so_far, nurses) - TOLERANCE),
        ],
        options={"node_limit": MOST_NODES},
    )
    if solution.x is None:
        return so_far, solution.status == 2  # infeasible: nothing beats it
    nurse = solution.x[:choices].reshape(patients, nurses).argmax(axis=1)
    return nurse, bool(solution.fun - solution.mip_dual_bound <= TOLERANCE)
