"""A paper's figures, kept as it printed them."""

from typing import Self

from pydantic import model_validator

from models_py.base.settings_file import Block, OneOrMore

# Of the cohort, whatever the model.
STAYS, OUTCOME_RATE = "stays", "outcome_rate"
# A clinical score's points are the same whichever site its curve was fitted at.
NEEDS_NO_TRAINING = (STAYS, OUTCOME_RATE, "points_auroc")
NOT_PUBLISHED = "-"
OTHERS = "others"


class Description(Block):
    """Which result a figure is, in the terms of metrics.csv."""

    task: str | None = None
    model: str | None = None
    strategy: str | None = None
    # Databases, or `others` for all but the tested one. By default the strategy tells.
    trained_on: OneOrMore[str] | None = None
    metric: str = "auroc"
    percent: bool = False

    def training_databases(self, tested: str, databases: list[str]) -> set[str]:
        if self.trained_on and self.trained_on != [OTHERS]:
            return set(self.trained_on)
        if self.trained_on or (self.strategy or "").endswith("leave_one_out"):
            return set(databases) - {tested}
        return {tested} if self.strategy == "local" else set(databases)


class Row(Description):
    label: str
    values: list[str]


class Figures(Description):
    """A table with a column per database. What it describes holds for rows that do not differ."""

    source: str
    caption: str
    tested_on: OneOrMore[str]
    rows: list[Row]

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        for row in self.full_rows():
            if len(row.values) != len(self.tested_on):
                raise ValueError(f"'{row.label}' needs one value for each of tested_on")
            needed = ["task"]
            needed += [] if row.metric in (STAYS, OUTCOME_RATE) else ["model"]
            needed += [] if row.metric in NEEDS_NO_TRAINING else ["strategy"]
            if missing := [name for name in needed if getattr(row, name) is None]:
                raise ValueError(f"'{row.label}' needs a {missing[0]}")
        return self

    def full_rows(self) -> list[Row]:
        shared = self.model_dump(include=set(Description.model_fields), exclude_unset=True)
        return [Row(**shared | row.model_dump(exclude_unset=True)) for row in self.rows]

    def databases(self) -> set[str]:
        trained_on = (name for row in self.full_rows() for name in row.trained_on or ())
        return {*self.tested_on} | ({*trained_on} - {OTHERS})


class Caution(Block):
    """A difference from the paper that changes what some figures mean."""

    text: str
    # It stands beside these tasks' figures, the paper's and ours; or else beside every run.
    tasks: OneOrMore[str] | None = None
    quoted: OneOrMore[str] = []  # and beside the quoted tables with these sources


class Quotation(Block):
    """Figures that are no single result, such as ranks and ranges. The first row is the header."""

    source: str
    caption: str
    rows: list[list[str]]

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        if len({len(row) for row in self.rows}) != 1:
            raise ValueError("rows need a header, and as many values each")
        return self
