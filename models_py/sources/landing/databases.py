"""The `database` setting: whose patients a site holds, where its format cannot say."""

import re

from models_py.sources.landing.formats import LOCAL, format_names, load_format

UNKNOWN_POPULATION = "unknown"
UNNAMED_PREFIX = "local:"  # before the name of a local site that gives no `database`
_LIKE_A_PUBLIC_DATABASE = re.compile("mimic|eicu|hirid|aumc|amsterdam")


def database_name(given: str) -> str:
    """A misspelt public database is refused: it would count as another hospital."""
    name = re.sub(r"[\s-]+", "_", given.strip().lower())
    formats = filter(_LIKE_A_PUBLIC_DATABASE.match, format_names())
    public = sorted({load_format(format_name).database for format_name in formats})
    if _LIKE_A_PUBLIC_DATABASE.search(name) and name not in public:
        raise ValueError(
            f"'{given}' looks like a public database. Write one of {', '.join(public)}, "
            "or for other patients a name unlike these"
        )
    return name


def may_share_patients(*populations: str) -> bool:
    return len(set(populations)) == 1 or UNKNOWN_POPULATION in populations


def may_share_across_workspaces(*populations: str) -> bool:
    """A site's name tells it from the others of one workspace only.

    So a local extract that names no database may be any hospital's but a public database's.
    """
    if may_share_patients(*populations):
        return True
    public = {load_format(name).population for name in format_names() if name != LOCAL}
    is_unnamed = any(population.startswith(UNNAMED_PREFIX) for population in populations)
    return is_unnamed and public.isdisjoint(populations)
