"""sites.yml: which databases a workspace holds and where their files are."""

import difflib
from datetime import date
from typing import Annotated, Any, Literal, Self
from unicodedata import category

from pydantic import AfterValidator, Field, field_validator, model_validator

from models_py.base.errors import WardhouseError, unknown_name
from models_py.base.settings_file import Block, OneOrMore, read_settings
from models_py.base.workspace import Workspace
from models_py.sources.landing.databases import database_name
from models_py.sources.landing.formats import LOCAL, format_names, load_format
from models_py.sources.local.rules import AddedConcept, Name, Override

FOLLOW_UP = ("follow_up_days", "follow_up_until")
WITHOUT_DATES_OF_DEATH = ("eicu", "hirid", "mimic_iv_ed")
WITH_REAL_DATES = (LOCAL, "omop", "clif")


class SiteEntry(Block):
    format: str
    path: str
    skip_tables: OneOrMore[str] = []
    wider_tables: OneOrMore[str] = []  # they rightly hold mostly other patients or times
    disjoint_from: OneOrMore[str] = []
    lab_delay_minutes: int = Field(default=60, ge=0)
    sepsis_definition: Literal["sepsis3", "antibiotics_only"] | None = None
    follow_up_days: int | None = Field(default=None, ge=0, le=36_500)
    follow_up_until: date | None = Field(default=None, gt=date(1970, 1, 1))
    mapping: str | None = None
    database: Annotated[str, AfterValidator(database_name)] | None = None
    population: str | None = None
    codes: dict[str, dict[str, OneOrMore[Override]]] = {}  # by table and code
    concepts: dict[Name, AddedConcept] = {}

    @property
    def follow_up(self) -> dict[str, Any]:
        """As far as it is stated."""
        return self.model_dump(mode="json", include=set(FOLLOW_UP), exclude_none=True)

    @property
    def settings(self) -> dict[str, Any]:
        """Unstated follow-up is absent, so that an earlier release's tables stay up to date."""
        return self.model_dump(exclude=set(FOLLOW_UP)) | self.follow_up

    @field_validator("format")
    @classmethod
    def _known_format(cls, given: str) -> str:
        name = given.strip().lower().replace("-", "_")
        if name not in format_names():
            raise ValueError(unknown_name("format", given, format_names()))
        return name

    @field_validator("skip_tables", "wider_tables")
    @classmethod
    def _table_names(cls, given: list[str]) -> list[str]:
        return [name.lower().split(".")[0] for name in given]

    @model_validator(mode="after")
    def _can_follow_patients(self) -> Self:
        if self.follow_up and self.format in WITHOUT_DATES_OF_DEATH:
            raise ValueError(
                f"The format `{self.format}` gives no deaths after discharge, so it takes no "
                f"`{min(self.follow_up)}`"
            )
        if self.follow_up_until and self.format not in WITH_REAL_DATES:
            raise ValueError(
                f"The format `{self.format}` has no real dates to set against `follow_up_until`. "
                "Give `follow_up_days`"
            )
        return self

    @model_validator(mode="after")
    def _skips_only_optional_tables(self) -> Self:
        if (self.format == LOCAL) != bool(self.mapping):
            raise ValueError("The format `local` needs a `mapping` file, and no other takes one")
        if self.format == LOCAL:
            return self
        tables = load_format(self.format).tables
        for name in self.skip_tables:
            # Skipping a table that is never read is harmless, unless its name is a slip.
            if name not in tables and difflib.get_close_matches(name, tables, cutoff=0.8):
                raise ValueError(unknown_name("table in skip_tables", name, tables))
            if name in tables and tables[name].role == "stays" and not tables[name].is_optional:
                raise ValueError(f"Table '{name}' defines the stays and cannot be skipped")
        return self


def _printable(name: str) -> str:
    if not name.strip() or any(category(character) in ("Cc", "Cs") for character in name):
        raise ValueError("A site's name must not be blank or hold a control character")
    return name


class SitesFile(Block):
    sites: dict[Annotated[str, AfterValidator(_printable)], SiteEntry] = {}

    @model_validator(mode="after")
    def _disjoint_from_known_sites(self) -> Self:
        for name, site in self.sites.items():
            for other in site.disjoint_from:
                if other not in self.sites:
                    error = unknown_name("site", other, self.sites)
                    raise ValueError(f"disjoint_from of site '{name}': {error}")
        return self


def read_sites(workspace: Workspace) -> dict[str, SiteEntry]:
    if not workspace.sites_file.exists():
        raise WardhouseError(
            f"There is no sites.yml in {workspace.home}. Run `wardhouse synth` for synthetic "
            "sites, or write one that points at your data:\n\n"
            "sites:\n  boston: {format: mimic_iv, path: ~/physionet/mimiciv/3.1}\n"
        )
    return read_settings(workspace.sites_file, SitesFile).sites
