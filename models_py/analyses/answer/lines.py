"""One line a hospital."""

from collections.abc import Iterator, Sequence

from models_py.analyses.answer import wording
from models_py.analyses.answer.deciding import Answer
from models_py.analyses.answer.section import one_a_line
from models_py.comparison.result import Result


def answer_lines(result: Result, answers: Sequence[Answer]) -> Iterator[str]:
    for names, (answer, *_) in one_a_line(answers):
        yield f"{names}: {wording.advice(result, answer)}. {wording.how_sure(answer)}"
