"""All the options of an evaluation."""

from dataclasses import dataclass

from models_py.analyses.options import AnalysisOptions
from models_py.analyses.registry import ANALYSES
from models_py.base.options import option
from models_py.base.registry import Registry
from models_py.comparison.strategies import STRATEGIES
from models_py.learning.models import MODELS


@dataclass(frozen=True, kw_only=True)
class Settings(AnalysisOptions):
    """With the warehouse's contents, these decide every number of a run.

    Each field is the command's flag, and a study file's key, of the same name.
    None leaves a step out, or to the model.
    """

    answer: bool = option(True, "Say what each hospital should do.")
    exact: bool = option(False, "Also write a private copy of the report, with nothing withheld.")

    @property
    def may_update(self) -> bool:
        return super().may_update or self.answer

    def needs_fitted(self, is_first_fold: bool) -> bool:
        return super().needs_fitted(is_first_fold) or (self.answer and is_first_fold)


def built_in_choices() -> list[str]:
    """A sentence for each kind of name, for help texts."""
    kinds: dict[str, Registry] = {"Models": MODELS, "Strategies": STRATEGIES, "Analyses": ANALYSES}
    return [f"{kind}: {', '.join(registry.built_in_names())}." for kind, registry in kinds.items()]
