"""Libraries are used through their public parts, so that users can upgrade them."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "models_py"
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in PACKAGE.rglob("*.py")
}
# Documented, despite their underscore: those of named tuples, and os._exit.
PUBLIC = {"_asdict", "_exit", "_field_defaults", "_fields", "_make", "_replace"}
EXCEPTIONS = {
    # Its `fit` cannot be used, so pyproject.toml pins it exactly.
    "learning/estimators/igann.py": {"_reset_state", "_run_optimization"},
    # Fine-tuning shifts the documented bias of a network that the library did train.
    "learning/estimators/mlp.py": {"intercepts_"},
}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in PUBLIC


def is_fitted(name):
    return name.endswith("_") and not name.startswith("_")


def is_self(node):
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


def names_defined(modules):
    """The functions, annotated fields and attributes of `self` that these modules define."""
    names = set()
    for node in (node for module in modules for node in ast.walk(module)):
        match node:
            case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
                names.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store()) if is_self(node.value):
                names.add(name)
    return names


def private_uses(module, ours):
    """Private imports and attributes, and fitted attributes (`coef_`) that are overwritten."""
    for node in ast.walk(module):
        match node:
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    path = f"{getattr(node, 'module', '')}.{alias.name}"
                    if "models_py" not in path and any(map(is_private, path.split("."))):
                        yield path.strip(".")
            case ast.Attribute(attr=name) if is_private(name) and name not in ours:
                yield name
        if isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(node, ast.Subscript):
                node = node.value
            if isinstance(node, ast.Attribute) and is_fitted(node.attr) and node.attr not in ours:
                yield node.attr


def test_no_source_file_uses_a_private_part_of_a_library():
    ours = names_defined(SOURCES.values())
    uses = {name: set(private_uses(module, ours)) for name, module in SOURCES.items()}
    assert {name: used for name, used in uses.items() if used} == EXCEPTIONS


@pytest.mark.parametrize(
    "code",
    [
        "from sklearn.ensemble._hist_gradient_boosting.histogram import HistogramBuilder",
        "from sklearn.utils import _safe_indexing",
        "import scipy.sparse._sparsetools",
        "del network._optimizer",
        "scaler.mean_, other = 1, 2",
        "network.intercepts_[-1] += 1",
    ],
)
def test_a_private_use_is_noticed(code):
    assert len(list(private_uses(ast.parse(code), names_defined(SOURCES.values())))) == 1
