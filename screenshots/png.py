"""Turn Textual's SVG into a PNG."""

import re
from pathlib import Path

import resvg_py


def save(svg: str, path: Path) -> None:
    """The SVG names a remote font, with which symbols fall out of their columns."""
    svg = re.sub(r"@font-face\s*\{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("font-family: arial", "font-family: DejaVu Sans")
    path.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))
