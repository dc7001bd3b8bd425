"""One line a hospital."""

from collections.abc import Iterator, Sequence

from models_py.analyses.answer import wording
from models_py.analyses.answer.deciding import Answer
from models_py.analyses.answer.options import CANNOT_TELL
from models_py.analyses.answer.section import MOST_NAMED, undecided


def answer_lines(answers: Sequence[Answer]) -> Iterator[str]:
    is_crowded = len(answers) > MOST_NAMED
    for answer in answers:
        if outlook := answer.outlook:
            advice = f"{wording.advice(answer)} ({wording.in_brief(outlook)})."
            yield " ".join([f"{answer.site.name}: {advice}", *wording.warnings(answer)])
        elif not is_crowded:
            yield f"{answer.site.name}: {_undecided(answer)}"
    for names, group in undecided(answers) if is_crowded else ():
        yield f"{names}: {_undecided(group[0])}"


def _undecided(answer: Answer) -> str:
    return f"{wording.ADVICE[CANNOT_TELL]}. {wording.REASONS[answer.reason]}"
