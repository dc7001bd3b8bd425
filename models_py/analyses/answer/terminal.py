"""One line a hospital."""

from collections.abc import Sequence

from rich.console import Console

from models_py.analyses.answer import wording
from models_py.analyses.answer.options import CANNOT_TELL
from models_py.analyses.answer.section import HEADING, MOST_NAMED, undecided
from models_py.analyses.answer.verdicts import Verdict


def show_answers(verdicts: Sequence[Verdict]) -> None:
    # Without markup, brackets in a name stay text.
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print(HEADING, style="bold")
    is_crowded = len(verdicts) > MOST_NAMED
    for each in verdicts:
        if each.choice.option != CANNOT_TELL:
            then = f" {wording.agreement(each)}" if each.test else ""
            advice = wording.ADVICE[each.choice.option]
            gain = wording.gain(each, [str(each.versus)])
            console.print(f"  {each.site.name}: {advice}; {gain}.{then}")
        elif not is_crowded:
            console.print(f"  {each.site.name}: {_undecided(each)}")
    for names, group in undecided(verdicts) if is_crowded else ():
        console.print(f"  {names}: {_undecided(group[0])}")


def _undecided(verdict: Verdict) -> str:
    return f"{wording.ADVICE[CANNOT_TELL]}. {wording.why(verdict)}"
