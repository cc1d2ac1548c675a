"""Strip English endings. Importing a stemming library takes longer than judging 200 rules."""

import re

# Words whose stem would be that of an unrelated word.
_WHOLE = frozenset({"production", "setting", "statement", "news", "caution", "hardly"})
# Each step is tried only on words with one of its endings.
_STEPS = [
    (tuple(endings.split()), re.compile(pattern), replacement)
    for endings, pattern, replacement in [
        ("ise ised ises ising isation", r"(?<=\w{3})is(?=e[ds]?$|ing$|ation$)", "iz"),
        ("ly", r"(?<=ic)ally$|(?<=\w{5})ly$", ""),
        ("ied", r"(?<=\w\w)ied$", "y"),
        ("ing ed", r"^(\w*[aeiouy]\w*?)(?:ing|(?<!e)ed)$", r"\1"),
        ("ion e", r"(?<=\w{3}t)ion$|(?<=\w{3}ss)ion$|e$", ""),
        ("at", r"(?<=\w{5})at$", ""),
        ("ment", r"(?<=\w{5})e?ment$", ""),
    ]
]
_DOUBLED = tuple(letter * 2 for letter in "bcdfghjklmnpqrtvwxyz")


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "sis")) else word


def stem(word: str) -> str:
    """The same string for a word's inflections and its noun of action: delete, deleting, deletion."""
    if not (3 <= len(word) < 40 and word.isascii()) or word in _WHOLE:
        return word
    word = _singular(word) if len(word) > 3 else word
    if word in _WHOLE:
        return word
    for endings, pattern, replacement in _STEPS:
        if word.endswith(endings):
            word = pattern.sub(replacement, word)
    return word[:-1] if word.endswith(_DOUBLED) else word
