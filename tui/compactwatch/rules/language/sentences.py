"""Where sentences end."""

from collections.abc import Iterator

from compactwatch.rules.language.patterns import pattern

_END = pattern(r"""[.!?。！？\n](?:(?<=\n)|(?<=[。！？])[。！？]*|["'”’*_)]{0,3}(?=\s|$))""")
_ABBREVIATION = pattern(r"(?i)(?:\b(?:e\.g|i\.e|eg|ie|vs|cf|incl|approx|esp|z\.b|bzw|p\.ej)|\b[a-z]\.[a-z])$")


def sentence_ends(text: str) -> Iterator[int]:
    """The position after each sentence, the last of which is the text's end. A line end is one too."""
    start = 0
    for end in _END.finditer(text):
        at, stop = end.span()
        if end[0] == ".":
            before = text[max(start, at - 8) : at]
            if _ABBREVIATION.search(before) or (before.endswith("etc") and text[stop : stop + 2].islower()):
                continue
        yield (start := stop)
    if start < len(text):
        yield len(text)
