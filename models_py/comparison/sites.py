"""Sites, and which of them may hold the same patients."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from models_py.sources.landing.databases import may_share_patients


@dataclass(frozen=True)
class Site:
    name: str
    format: str
    database: str
    population: str
    is_synthetic: bool
    disjoint_from: tuple[str, ...]
    result_times: str
    cohort_rows: int
    part_of: str | None = None  # the site that --site-by divided
    empty_tables: tuple[str, ...] = ()
    shares_stays_with: tuple[str, ...] = ()  # by the warehouse's contents, whatever sites.yml says

    @property
    def whole(self) -> str:
        """The name in sites.yml."""
        return self.part_of or self.name

    def overlaps(self, other: "Site") -> bool:
        """Whether the two may share patients. A site overlaps itself."""
        if self.whole == other.whole:  # the patients that parts share are known by their ids
            return self.name == other.name
        if other.whole in self.shares_stays_with:
            return True
        stated_disjoint = other.whole in self.disjoint_from or self.whole in other.disjoint_from
        return may_share_patients(self.population, other.population) and not stated_disjoint


def largest_first(sites: Iterable[Site]) -> list[Site]:
    return sorted(sites, key=lambda site: (-site.cohort_rows, site.name))


def independent(sites: Sequence[Site]) -> list[str]:
    """Their names in order; of two that may share patients, only the larger."""
    largest = largest_first(sites)[:1]
    return sorted(site.name for first in largest for site in (first, *partners(first, sites)))


def partners(site: Site, sites: Sequence[Site]) -> list[Site]:
    """The sites that may be pooled with `site` and with each other.

    Of two that overlap, the larger cohort is kept: a choice that looks at no outcome.
    """
    pool = [site]
    for candidate in largest_first(sites):
        if not any(candidate.overlaps(member) for member in pool):
            pool.append(candidate)
    return pool[1:]


def joined(names: Iterable[str]) -> str:
    """Training sites as the `train_sites` column spells them."""
    return "+".join(names)


def separated(text: str, site_names: Iterable[str]) -> list[str]:
    """The names that were joined. One may itself hold a plus, as A+E does."""
    names = "|".join(map(re.escape, sorted(site_names, key=len, reverse=True)))
    return re.findall(rf"({names})(?:\+|$)", text)
