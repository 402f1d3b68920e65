"""Timing, and tables of medians."""

import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median

# So that the work which a browser has left over from one job is not charged to the next server's.
REST = 0.2


def timed(work: Callable[[], object]) -> float:
    time.sleep(REST)
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


class Samples:
    def __init__(self) -> None:
        self.rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: str, column: str, value: float) -> None:
        self.rows[row][column].append(value)

    def medians(self) -> dict[str, dict[str, float]]:
        return {row: {column: median(values) for column, values in cells.items()} for row, cells in self.rows.items()}
