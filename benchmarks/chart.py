#!/usr/bin/env python3
"""Draws docs/performance.svg from the first tables of docs/performance.md."""

import math
import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
TABLES = ("Restore", "Pansharpen", "Measure", "Spectra")
LEFT, WIDTH, LINE, LEAST, MOST = 270, 440, 15, 0.03, 50
SERIES = {"Arrays": "#0b6bcb", "Command": "#d9730d", "With the peer's start": "#999"}


def place(ratio: float) -> int:
    return round(LEFT + WIDTH * math.log(ratio / LEAST) / math.log(MOST / LEAST))


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {style}>{words}</text>'


def main() -> None:
    marks, y = [], 45
    for table in (DOCS / "performance.md").read_text("utf-8").split("\n\n"):
        title, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
        if title[0] in TABLES:
            marks.append(text(8, y := y + LINE + 6, title[0], 'font-weight="bold"'))
            for name, *cells in rows:
                places = [place(float(cell[:-1])) for cell in cells if re.fullmatch(r"[\d.]+×", cell)]
                if places:
                    marks.append(text(16, y := y + LINE, name.replace("`", "")))
                    marks.append(f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#eee"/>')
                marks += (
                    f'<circle cx="{x}" cy="{y}" r="4" fill="{hue}"/>'
                    for x, hue in zip(places, SERIES.values(), strict=False)
                )
    for ratio in (0.1, 0.5, 1, 2, 5, 10, 30):
        marks.insert(0, f'<path d="M{place(ratio)} 50V{y + 8}" stroke="{"#555" if ratio in (1, 2) else "#ddd"}"/>')
        marks.append(text(place(ratio), 40, f"{ratio}×", 'text-anchor="middle"'))
    marks.append(text(8, 14, "Speed against the fastest peer, on two cores", 'font-weight="bold"'))
    marks += (
        text(LEFT + 130 + 80 * at, 14, f"● {name}", f'fill="{hue}"') for at, (name, hue) in enumerate(SERIES.items())
    )
    size = f'viewBox="0 0 {LEFT + WIDTH + 10} {y + 16}" width="{LEFT + WIDTH + 10}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    page = [head, '<rect width="100%" height="100%" fill="white"/>', *marks, "</svg>\n"]
    (DOCS / "performance.svg").write_text("\n".join(page), "utf-8")


if __name__ == "__main__":
    main()
