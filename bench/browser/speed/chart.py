"""Draws the times as bars, each row to its own scale."""

from html import escape

COLOURS = ["#2f81f7", "#9aa4b2", "#6e7b8b", "#c3a15a"]
LEFT, WIDTH, BAR, GAP = 170, 460, 12, 14


def chart(rows: dict[str, dict[str, float]], names: list[str]) -> str:
    parts = [f'<rect x="{LEFT + at * 135 - 100}" y="8" width="10" height="10" fill="{COLOURS[at]}"/>'
             f'<text x="{LEFT + at * 135 - 86}" y="17">{escape(name)}</text>' for at, name in enumerate(names)]
    top = 34
    for row, cells in rows.items():
        if len(cells) < len(names):
            continue
        parts.append(f'<text x="{LEFT - 10}" y="{top + 2 * BAR + 4}" text-anchor="end" font-size="13">{escape(row)}</text>')
        for name, colour in zip(names, COLOURS):
            length = round(cells[name] / max(cells.values()) * WIDTH)
            parts.append(f'<rect x="{LEFT}" y="{top}" width="{length}" height="{BAR - 2}" fill="{colour}"/>'
                         f'<text x="{LEFT + length + 5}" y="{top + 9}">{cells[name]:,.0f} ms</text>')
            top += BAR
        top += GAP
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{top}" font-family="sans-serif" font-size="11" fill="#768390">'
    return "\n".join([head, *parts, "</svg>\n"])
