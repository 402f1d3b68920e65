"""Prints results as Markdown."""

from collections.abc import Iterable, Sequence


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column names the row, and the others hold figures."""
    print(f"\n| {' | '.join(head)} |")
    print("|---|" + "--:|" * (len(head) - 1))
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})" if whole else "none"


def print_comparison(unit: str, names: Sequence[str], rows: dict[str, dict[str, float]], decimals: int = 0) -> None:
    """A column for each server, the suite first, and the suite's ratio to the lowest of the others."""

    def line(row: str, cells: dict[str, float]) -> list[str]:
        figures = [f"{cells[name]:,.{decimals}f}" if name in cells else "" for name in names]
        peers = [cells[name] for name in names[1:] if name in cells]
        ratio = f"{cells[names[0]] / min(peers):.2f}" if peers and names[0] in cells else ""
        return [row, *figures, ratio]

    print_table([unit, *names, f"{names[0]} / best peer"], (line(*row) for row in rows.items()))
