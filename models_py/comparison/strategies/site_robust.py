"""The strategies that train on the other sites with a site-robust loss."""

from models_py.comparison.strategies import StrategySpec
from models_py.comparison.strategies.plain import all_others
from models_py.learning.robust.method import Method


def _trained_by(method: Method, label: str, description: str) -> StrategySpec:
    return StrategySpec(label, all_others, description, learn=method.learn, site_robust=method)


GROUP_DRO = _trained_by(
    Method("group_dro", weight=0.01, searched=(0.001, 0.01, 0.1), reweights=True),
    label="GroupDRO",
    description="Leave one out, with more weight on the training sites that are predicted worst.",
)
CORAL = _trained_by(
    Method("coral", weight=1.0, searched=(0.1, 1.0, 10.0, 100.0)),
    label="CORAL",
    description=(
        "Leave one out, penalising a network whose states differ between sites in mean or "
        "covariance."
    ),
)
VREX = _trained_by(
    Method("vrex", weight=10.0, searched=(0.1, 1.0, 10.0, 100.0)),
    label="VREx",
    description="Leave one out, penalising a network whose loss differs between sites.",
)
FISHR = _trained_by(
    Method("fishr", weight=1000.0, searched=(10.0, 100.0, 1000.0, 10_000.0)),
    label="Fishr",
    description=(
        "Leave one out, penalising a network whose gradients vary more at one site than another."
    ),
)
MLDG = _trained_by(
    Method("mldg", weight=0.1, searched=(0.001, 0.01, 0.1, 1.0)),
    label="MLDG",
    description="Leave one out, asking that a network's step on some sites also help at another.",
)
