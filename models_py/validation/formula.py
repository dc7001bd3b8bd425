"""A formula's text as SQL that can only compute."""

import re
from collections.abc import Collection, Iterator

import sqlglot
from sqlglot import exp

from models_py.base.errors import WardhouseError, unknown_name

MOST_CHARACTERS = 20_000
ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Pow, exp.Neg)
CONDITIONS = (
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In, exp.Is),
    *(exp.And, exp.Or, exp.Not),
)
FUNCTIONS = (
    *(exp.Ln, exp.Log, exp.Exp, exp.Sqrt, exp.Abs, exp.Round, exp.Floor, exp.Ceil),
    *(exp.Least, exp.Greatest, exp.Coalesce, exp.Case, exp.If),
)
ATOMS = (exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Boolean, exp.Paren)
NOT_FINITE = "a value is infinite or undefined. Is there a division by zero, or a logarithm of it?"
ALLOWED = (
    "A formula has numbers, inputs, + - * / ^, comparisons, `case`, `if`, and ln, log10, exp, "
    "sqrt, abs, round, floor, ceil, least, greatest and coalesce"
)


def parsed(text: str, names: Collection[str]) -> exp.Expression:
    """`names` are those that it may read, in lower case."""
    if len(text) > MOST_CHARACTERS:
        raise WardhouseError(
            f"a formula is longer than the limit of {MOST_CHARACTERS:,} characters"
        )
    text = text.replace("\N{MINUS SIGN}", "-")
    if mark := re.search(r"--|/\*", re.sub(r"'[^']*'", "''", text)):
        raise WardhouseError(
            f"{mark[0]} would make the rest of '{text[:200]}' a comment. Put a negative number in "
            "brackets, and a comment on a line of its own in the file, after #"
        )
    try:
        statements = sqlglot.parse(text, dialect="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        statements = []
    if len(statements) != 1 or not isinstance(tree := statements[0], exp.Expression):
        raise WardhouseError(f"'{text[:200]}' cannot be read. {ALLOWED}")
    for node in tree.walk():
        if type(node) not in (*ARITHMETIC, *CONDITIONS, *FUNCTIONS, *ATOMS):
            raise WardhouseError(f"'{node.sql('duckdb')[:80]}' is not allowed. {ALLOWED}")
        if isinstance(node, exp.Column) and (node.table or node.name.lower() not in names):
            raise WardhouseError(str(unknown_name("input", node.sql(), names)).rstrip("."))
        # In SQL these are to base 10 and (-x)^2, and in a paper nearly always the other.
        if isinstance(node, exp.Log) and not node.expression:
            raise WardhouseError("log can mean two things. Write ln or log10")
        if isinstance(node, exp.Pow) and isinstance(node.this, exp.Neg):
            raise WardhouseError(f"'{node.this.sql()}' to a power needs brackets, as in -(x^2)")
    return tree


def words_compared(tree: exp.Expression) -> Iterator[tuple[str, str]]:
    """Each input that is compared with a word, and that word."""
    for word in tree.find_all(exp.Literal):
        compared = word.find_ancestor(*CONDITIONS, exp.Case)
        if word.is_string and compared and (column := compared.find(exp.Column)):
            yield column.name.lower(), word.name


def as_sql(tree: exp.Expression) -> str:
    """In doubles, with a condition as 1 or 0 where a number is wanted, and words in lower case."""
    whole = exp.Paren(this=tree.copy())
    for node in reversed(list(whole.this.walk())):
        user = node.parent
        while isinstance(user, exp.Paren) and user is not whole:
            user = user.parent
        if isinstance(node, exp.Literal) and node.is_string:
            node.replace(exp.Literal.string(node.name.lower()))
        elif isinstance(node, exp.Column):
            node.replace(exp.column(node.name.lower(), quoted=True))
        elif (isinstance(node, exp.Literal) and node.arg_key != "decimals") or (
            isinstance(node, CONDITIONS) and isinstance(user, ARITHMETIC)
        ):
            node.replace(exp.cast(node.copy(), "double"))
    value = f"{whole.sql('duckdb', comments=False)}::double"
    return f"if(isfinite({value}) is false, error('{NOT_FINITE}'), {value})"
