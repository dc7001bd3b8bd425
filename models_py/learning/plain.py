"""Records of numbers and text alone: the parts of a model, and of a file that may be shared."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# No control characters: these are printed in the reader's terminal.
Text = Annotated[str, Field(max_length=5000, pattern=r"^[^\x00-\x08\x0b-\x1f\x7f-\x9f]*$")]
Word = Annotated[str, Field(max_length=100, pattern=r"^\w+$")]
Hours = Annotated[int, Field(ge=0, le=100_000)]
Share = Annotated[float, Field(ge=0, le=1)]


class Plain(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def require(is_met: object, problem: str) -> None:
    if not is_met:
        raise ValueError(problem)


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
