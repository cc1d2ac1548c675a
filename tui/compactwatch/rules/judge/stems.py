"""Strip English endings. Importing a stemming library takes longer than judging 200 rules."""

import re

# Words whose stem would be that of an unrelated word.
_WHOLE = frozenset({"production", "setting", "statement", "news", "caution", "hardly"})
_STEPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=\w{3})is(?=e[ds]?$|ing$|ation$)", "iz"),
        (r"(?<=ic)ally$|(?<=\w{5})ly$", ""),
        (r"(?<=\w\w)ied$", "y"),
        (r"^(\w*[aeiouy]\w*?)(?:ing|(?<!e)ed)$", r"\1"),
        (r"(?<=\w{3}t)ion$|(?<=\w{3}ss)ion$|e$", ""),
        (r"(?<=\w{5})at$", ""),
        (r"(?<=\w{5})e?ment$", ""),
        (r"([b-df-hj-np-rt-z])\1$", r"\1"),
    ]
]


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and not word.endswith(("ss", "us", "sis")) else word


def stem(word: str) -> str:
    """The same string for a word's inflections and its noun of action: delete, deleting, deletion."""
    if not (3 <= len(word) < 40 and word.isascii()) or word in _WHOLE:
        return word
    word = _singular(word) if len(word) > 3 else word
    if word not in _WHOLE:
        for pattern, replacement in _STEPS:
            word = pattern.sub(replacement, word)
    return word
