"""Time the queries that users run most, through DuckDB and through `Store`.

python benchmarks/queries.py WORKSPACE
"""

import statistics
import sys
import time
from collections.abc import Callable

import duckdb

from models_py import Store

REPEATS = 9
QUERIES = {
    "one stay's values": "from core.measurements where stay_id = {}",
    "one stay's hours": "from derived.hourly where stay_id = {}",
    "mean creatinine by stay": """select stay_id, avg(value) from core.measurements
        where concept = 'creatinine' and minute < 1440 group by all""",
    "median heart rate": """select site, median(value) from core.measurements
        where concept = 'heart_rate' group by all""",
}


def median_ms(run: Callable[[str], object], query: str, stays: list[int]) -> float:
    seconds = []
    for stay in stays:
        start = time.perf_counter()
        run(query.format(stay))
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def main() -> None:
    store = Store(sys.argv[1])
    drawn = store.sql(f"select stay_id from core.stays order by hash(stay_id) limit {REPEATS}")
    stays = drawn["stay_id"].tolist()
    print(f"{'':26}{'DuckDB ms':>10}{'Store ms':>10}")
    for name, query in QUERIES.items():
        with duckdb.connect(store.workspace.warehouse, read_only=True) as connection:
            direct = median_ms(lambda text: connection.sql(text).df(), query, stays)
        print(f"{name:26}{direct:10.0f}{median_ms(store.sql, query, stays):10.0f}")


if __name__ == "__main__":
    main()
