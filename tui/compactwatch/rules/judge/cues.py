"""The kinds of word and sign that shape a statement."""

from __future__ import annotations


class Cue(int):
    """`lexicon.CUES` lists the words of each. An enum's members would take five times as long to look up."""

    NONE: Cue  # the only one that is false
    NOT: Cue
    BANNED: Cue  # "is forbidden"
    INSTEAD: Cue
    MUST: Cue
    NEEDS: Cue
    ALWAYS: Cue
    ALL: Cue
    ONLY: Cue
    UNLESS: Cue
    WITHOUT: Cue
    IF: Cue
    BEFORE: Cue
    AFTER: Cue
    FIRST: Cue
    BECAUSE: Cue
    EXAMPLE: Cue
    EVEN: Cue
    OUT: Cue  # "out of"
    BUT: Cue
    YET: Cue
    AND: Cue
    SOFT: Cue  # a hedge: "where possible"
    PREFER: Cue
    RELUCTANT: Cue  # "try not to"
    MEANWHILE: Cue  # "for now"
    MAY: Cue
    WAIVED: Cue  # "no need to"
    MOST: Cue  # an upper bound
    LEAST: Cue  # a lower bound
    OVER: Cue
    SAID: Cue  # reported speech
    BE: Cue
    STAYS: Cue
    OFF: Cue
    WAS: Cue  # any sign of the past
    AUX: Cue  # "do", "will"
    HAS: Cue
    PERSON: Cue
    POINTER: Cue  # "it", "that"
    ARTICLE: Cue
    PLACE: Cue  # a preposition
    NEVER: Cue  # besides NOT, where the word is "never"
    STOP: Cue  # a full stop, semicolon or dash
    COMMA: Cue
    COLON: Cue
    OPEN: Cue  # a parenthesis
    CLOSE: Cue

    @property
    def word(self) -> str:
        return list(Cue.__annotations__)[self].lower()


for _number, _name in enumerate(Cue.__annotations__):
    setattr(Cue, _name, Cue(_number))
