"""Find the files that a query reads, so that tables can stand in for them."""

import re
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import sqlglot
from sqlglot.tokens import Token, TokenType

from models_py.base.quoting import quoted_relation

_READER = re.compile(r"read_\w+|\w+_scan", re.IGNORECASE)
_FILE = re.compile(r"\.(parquet|csv|tsv|json|jsonl|ndjson)\b", re.IGNORECASE)
_DEPTH = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


class FileRead(NamedTuple):
    path: str
    sql: str
    stand_in: str


@cache
def without_files(query: str) -> tuple[str, list[FileRead]]:
    """The rest of the text stays as it is. A read that this misses is refused by the rebuild."""
    if not (_READER.search(query) or _FILE.search(query)):
        return query, []
    try:
        tokens = sqlglot.tokenize(query, read="duckdb")
    except sqlglot.errors.TokenError:
        return query, []
    parts, reads, done = [], [], 0
    for index in range(1, len(tokens)):
        if tokens[index].start >= done and (read := _read_at(tokens, index)):
            start, end = read[0].start, read[-1].end + 1
            texts = (token.text for token in read if token.token_type == TokenType.STRING)
            sql = query[start:end]
            path = next(texts, sql.strip('"'))
            reads.append(FileRead(path=path, sql=sql, stand_in=f"files.{sql}"))
            parts += [query[done:start], quoted_relation(reads[-1].stand_in)]
            done = end
    return "".join([*parts, query[done:]]), reads


def _read_at(tokens: list[Token], index: int) -> list[Token]:
    """The tokens of `'file.csv'` or `read_csv(...)`, if one begins at `index`."""
    token = tokens[index]
    if token.token_type in (TokenType.STRING, TokenType.IDENTIFIER):
        is_table = tokens[index - 1].token_type in (TokenType.FROM, TokenType.JOIN)
        return [token] if is_table and _FILE.search(token.text) else []
    if not _READER.fullmatch(token.text):
        return []
    depths = accumulate(_DEPTH.get(later.token_type, 0) for later in tokens[index + 1 :])
    closes = next((position for position, depth in enumerate(depths) if depth <= 0), 0)
    return tokens[index : index + closes + 2] if closes else []
