"""Where a model learnt, in a reader's words."""

from collections.abc import Sequence

from models_py.analyses.report.drawing import site_label
from models_py.analyses.report.methods.wording import within_sentence
from models_py.comparison.result import Result
from models_py.comparison.strategies import STRATEGIES

MOST_NAMED = 2


def training_label(
    result: Result, strategy: str, train_sites: Sequence[str], test_site: str
) -> str:
    """Such as "this hospital", "boston" or "this hospital and 4 other hospitals (pooled)"."""
    label = within_sentence(STRATEGIES[strategy].label)
    if not train_sites:
        return label
    others = [result.task.site(name) for name in train_sites if name != test_site]
    names = ["this hospital"] if test_site in train_sites else []
    if len(train_sites) <= MOST_NAMED:
        names += [site_label(site, 200) for site in others]
    else:
        mark = ", synthetic ones included" * any(site.is_synthetic for site in others)
        is_all_synthetic = all(site.is_synthetic for site in result.task.sites)
        names.append(f"{len(others)} other hospitals{'' if is_all_synthetic else mark}")
    if strategy in ("local", "external"):
        return names[0]
    if STRATEGIES[strategy].adapt:
        return f"{' and '.join(names)}, then {label}"
    return f"{' and '.join(names)} ({label})"
