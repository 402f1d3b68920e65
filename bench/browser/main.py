"""Measures the browser through `aus serve`, and prints Markdown."""

import argparse
from collections.abc import Callable
from pathlib import Path

import agreement
import economy.measure
import solvers.measure
import speed.measure
import speed.snapshots

MEASURES: dict[str, Callable[[argparse.Namespace], None]] = {
    "speed": lambda given: speed.measure.measure(given.rounds, given.only, given.chart),
    "snapshots": lambda given: speed.snapshots.measure_real(min(given.rounds, 3), given.only),
    "huge": lambda _: speed.snapshots.measure_huge(),
    "agreement": lambda given: agreement.measure(given.held_out, given.only, given.verbose),
    "miniwob": lambda given: solvers.measure.measure_miniwob(given.held_out, given.rounds, given.only, given.verbose),
    "widgets": lambda given: solvers.measure.measure_widgets(given.held_out, given.only, given.verbose),
    "jobs": lambda given: economy.measure.measure_jobs(given.only, given.servers, given.verbose),
    "bugs": lambda given: economy.measure.measure_bugs(given.only, given.servers, given.verbose),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/browser/run.sh", description=__doc__)
    parser.add_argument("measures", nargs="+", choices=MEASURES, help="the first three are timed, and need an idle machine")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the pages, tasks or jobs with a matching name")
    parser.add_argument("--verbose", action="store_true", help="print the transcripts of successes too")
    parser.add_argument("--rounds", type=int, default=5, help="how often each job is timed, or each MiniWoB++ task played")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="speed: also draw the times as SVG")
    parser.add_argument("--held-out", action="store_true", help="agreement, miniwob, widgets: the set that is never tuned to")
    parser.add_argument("--servers", default="", metavar="PATTERN", help="jobs, bugs: only the servers with a matching name")
    given = parser.parse_args()
    for name in given.measures:
        MEASURES[name](given)


if __name__ == "__main__":
    main()
