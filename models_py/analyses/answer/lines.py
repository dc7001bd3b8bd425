"""One line a hospital."""

from collections.abc import Iterator, Sequence

from models_py.analyses.answer import wording
from models_py.analyses.answer.options import CANNOT_TELL
from models_py.analyses.answer.section import MOST_NAMED, undecided
from models_py.analyses.answer.verdicts import Verdict


def answer_lines(verdicts: Sequence[Verdict]) -> Iterator[str]:
    is_crowded = len(verdicts) > MOST_NAMED
    for verdict in verdicts:
        if verdict.choice.option != CANNOT_TELL:
            then = f" {wording.agreement(verdict)}" if verdict.test else ""
            advice = wording.ADVICE[verdict.choice.option]
            gain = wording.gain(verdict, [str(verdict.versus)])
            yield f"{verdict.site.name}: {advice}; {gain}.{then}"
        elif not is_crowded:
            yield f"{verdict.site.name}: {_undecided(verdict)}"
    for names, group in undecided(verdicts) if is_crowded else ():
        yield f"{names}: {_undecided(group[0])}"


def _undecided(verdict: Verdict) -> str:
    return f"{wording.ADVICE[CANNOT_TELL]}. {wording.why(verdict)}"
