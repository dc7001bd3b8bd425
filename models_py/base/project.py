"""Where the dbt project's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel carries the dbt project inside the package; a checkout has it one folder up.
PROJECT_ROOT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent
IS_CHECKOUT = _PACKAGE.parent == PROJECT_ROOT
SOURCES = PROJECT_ROOT / "dbt_project" / "models" / "sources"
SEEDS = PROJECT_ROOT / "seeds"
