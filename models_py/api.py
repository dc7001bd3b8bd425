"""Wardhouse from Python: `from models_py import api`.

Each name has its parameters and an example: see `help(api.evaluate)`.
"""

from models_py.analyses.registry import AnalysisSpec
from models_py.analyses.report.blocks import Section
from models_py.base.errors import WardhouseError
from models_py.bundles.portable_model import PortableModel, load_model
from models_py.comparison.metrics import MetricSpec
from models_py.comparison.strategies import StrategySpec
from models_py.evaluation.evaluation import Evaluation
from models_py.evaluation.in_memory import evaluate
from models_py.learning.models import ModelSpec
from models_py.repeating.run import rerun
from models_py.validation.in_memory import validate
from models_py.validation.size import size
from models_py.warehouse.building import build, init
from models_py.warehouse.store import Store

__all__ = [
    "AnalysisSpec",
    "Evaluation",
    "MetricSpec",
    "ModelSpec",
    "PortableModel",
    "Section",
    "Store",
    "StrategySpec",
    "WardhouseError",
    "build",
    "evaluate",
    "init",
    "load_model",
    "rerun",
    "size",
    "validate",
]
