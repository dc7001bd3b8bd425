"""What a site's codes mean, as a mapping file or sites.yml states it."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, model_validator

from models_py.base.settings_file import Block

IGNORE = "ignore"  # in place of a concept: the code is left out on purpose

# These names become column names.
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


class CodeRule(Block):
    concept: str
    unit: str | None = None  # of rows that name none
    force_unit: bool = False  # of every row
    label: str | None = None
    value_set: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _concept_alone(cls, given: Any) -> Any:
        return {"concept": given} if isinstance(given, str) else given


class Override(CodeRule):
    only_if: Literal["arterial"] | None = None
    multiply: float = Field(default=1, gt=0, allow_inf_nan=False)


class AddedConcept(Block):
    unit: str
    min_value: float
    max_value: float
    kind: Literal["measurement", "treatment"] = "measurement"
    scale: Literal["level", "amount", "grade", "flag", "rate"] = "level"
    category: str = "local"
    description: str | None = None
