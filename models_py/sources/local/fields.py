"""Where a mapping file finds one id, time or fact in a table."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from models_py.base.settings_file import Block, OneOrMore

SECONDS_IN = {
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86400,
    "months": 365.25 * 86400 / 12,
    "years": 365.25 * 86400,
}
TimeUnit = Literal[
    "milliseconds", "seconds", "minutes", "hours", "days", "months", "years", "hh:mm"
]


class _Column(Block):
    column: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _column_alone(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given

    def columns(self) -> list[str]:
        return [self.column] if self.column else []


class Id(_Column):
    origin: Literal["file_name", "row_number"] | None = Field(default=None, alias="from")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.column is None) == (self.origin is None):
            raise ValueError("Give either `column` or `from`")
        return self


class Time(_Column):
    """A timestamp or, with a unit, the time since the stay began."""

    value: str | None = None
    clock: str | None = None  # the time of day, where `column` has only the date
    unit: TimeUnit | None = None
    add_minutes: int = 0

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.column is None) == (self.value is None):
            raise ValueError("Give either `column` or `value`")
        if self.clock and self.unit:
            raise ValueError("`clock` belongs to a timestamp, which has no `unit`")
        return self

    def columns(self) -> list[str]:
        return super().columns() + ([self.clock] if self.clock else [])


class Fact(Time):
    """One thing about a stay."""

    table: str | None = None  # one of `joined`
    where: dict[str, OneOrMore[str]] = {}
    take: Literal["min", "max"] | None = None  # otherwise a stay's rows must agree
    missing: OneOrMore[str] = []
    recode: dict[str, str] = {}
    allow_text: bool = False  # among the numbers of an attribute or outcome

    def columns(self) -> list[str]:
        return super().columns() + list(self.where)
