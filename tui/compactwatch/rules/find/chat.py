"""Standing rules in a message that the user typed."""

import re
import string
from collections.abc import Iterator

from compactwatch.rules.find import languages, standing
from compactwatch.rules.find.clauses import rule_spans
from compactwatch.rules.find.found import Found, distinct, quoted, with_antecedent
from compactwatch.rules.find.grammar import is_question
from compactwatch.rules.find.headings import Topic, carried, topic_of
from compactwatch.rules.find.pasted import edges, passages
from compactwatch.rules.find.sentences import Span, mask, plain, sentences, unwrap
from compactwatch.rules.find.words import SPELLINGS

_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_WORDS = standing.CUES | languages.CUES
_CUES = frozenset(
    word.encode()
    for word in _WORDS
    | {
        re.split(r"\W", typed)[0]
        for typed, meant in SPELLINGS.items()
        if not _WORDS.isdisjoint(meant.split())
    }
)
_PLAN = re.compile(r"\s*(?:implement|execute|here is|here's) (?:the|this|my) (?:following )?plan\b", re.I)
_BINDING = (Topic.BANS, Topic.DUTIES, Topic.RULES)
_FIRM = re.compile(r"^(?:never|always|do not)\b|\byou (?:must|may not)\b|\bfrom now on\b")


def find_in_chat(text: str) -> list[Found]:
    """The standing rules in one user message."""
    return distinct(_find(text)) if _may_have_rule(edges(text)) else []


def _may_have_rule(text: str) -> bool:
    return not text.isascii() or not _CUES.isdisjoint(text.encode().lower().translate(_PUNCTUATION).split())


def _find(text: str) -> Iterator[Found]:
    own = list(passages(text))
    # A pasted plan says "must" and "no" about the code that it describes.
    document = bool(_PLAN.match(text)) or sum(passage.kind == "heading" for passage in own) > 1
    heading, topic = "", Topic.OTHER
    for passage in own:
        source = text[passage.start : passage.end]
        if passage.kind == "heading":
            heading, topic = source, topic_of(source)
            continue
        masked = mask(unwrap(source, width=66))
        spans = list(sentences(masked))
        listed = topic in _BINDING and (passage.kind == "item" or bool(heading))
        previous: Span | None = None
        for span in spans:
            sentence = masked[span.start : span.end]
            if sentence.rstrip("*").endswith((":", "：")) and (announced := topic_of(sentence)) in _BINDING:
                heading, topic, listed = source[span.start : span.end], announced, span != spans[-1]
                continue
            if listed and (span == spans[0] or masked[span.start - 1] == "\n") and _can_bind(sentence):
                found = quoted(source, span, passage.line)
                yield Found(carried(heading, topic, found.text), found.quote, found.line)
            elif not document or _FIRM.search(plain(sentence)):
                for rule in rule_spans(masked, span):
                    yield quoted(source, with_antecedent(masked, rule, previous), passage.line)
            previous = span
        if not (spans and masked[: spans[-1].end].rstrip("*").endswith((":", "："))):
            if passage.kind is None:
                heading, topic = (heading, topic) if document else ("", Topic.OTHER)
        elif topic_of(masked[spans[-1].start : spans[-1].end]) not in _BINDING:
            heading, topic = "", Topic.OTHER


def _can_bind(sentence: str) -> bool:
    words = plain(sentence)
    return bool(words) and not is_question(words) and not re.match(r"now|first|next|thanks|ok\b", words)
