"""What to tell a user whose disk or memory has run out."""

import re

_FULL_DISK = re.compile(
    "No space left on device|Dis[ck] quota exceeded|File too large|not enough space on the disk"
    "|max_temp_directory_size"
)
_NO_MEMORY = re.compile(r"Out of Memory Error: (.*)")


def shortage(error: Exception) -> str | None:
    """The cause and the remedy in one line, or None for an error of another kind."""
    if _FULL_DISK.search(str(error)):
        cause = str(error).splitlines()[-1 if "invalidated" in str(error) else 0].rstrip(".")
        return (
            f"The disk is full ({cause}). Free some space, or set WARDHOUSE_SPILL_DIR to a folder "
            "on a larger disk, and try again."
        )
    if found := _NO_MEMORY.search(str(error)):
        return (
            f"DuckDB ran out of memory ({found[1].rstrip('.')}). Raise WARDHOUSE_MEMORY_LIMIT or "
            "lower WARDHOUSE_THREADS, and try again."
        )
    return None


def one_line(error: Exception) -> str:
    """DuckDB's message, without its quotation of the query."""
    return shortage(error) or " ".join(str(error).split("\nLINE ")[0].split())
