"""Before Python 3.11.5, as in Debian 12, `(?:…)*+` may keep what a failed try took. `(?>…)*+` does not."""

import re
from pathlib import Path

import pytest

import compactwatch

PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(?P<opens>\((?:\?>)?)|(?P<closes>\)(?:[*+?]\+)?)")


def has_unsafe_repeat(line):
    opened = []
    for piece in PIECE.finditer(line):
        if piece["opens"]:
            opened.append(piece["opens"])
        elif piece["closes"]:
            opening = opened.pop() if opened else "("
            if piece["closes"] != ")" and opening != "(?>":
                return True
    return False


@pytest.mark.parametrize(
    ("line", "unsafe"),
    [("(?:a|b)*+", True), ("(?>a|(?:b)*+)++", True), (r"(?>[^)]|\)|(?>b)*+)++", False), ("(?:a++)*", False)],
)
def test_the_check(line, unsafe):
    assert has_unsafe_repeat(line) == unsafe


def test_a_group_that_repeats_possessively_is_atomic():
    sources = Path(compactwatch.__file__).parent.rglob("*.py")
    lines = (line for each in sources for line in each.read_text(encoding="utf-8").splitlines())
    assert list(filter(has_unsafe_repeat, lines)) == []
