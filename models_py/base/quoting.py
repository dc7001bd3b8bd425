"""Users' names and text, made safe to write into SQL."""


def literal(text: object) -> str:
    return "null::varchar" if text is None else "'" + str(text).replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted_relation(relation: str) -> str:
    """`schema.name`, in which the name may itself hold a dot."""
    return ".".join(map(quoted, relation.split(".", 1)))
