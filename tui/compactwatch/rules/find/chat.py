"""Standing rules in a message that the user typed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from compactwatch.rules.find.clauses import announces_rules, rule_spans
from compactwatch.rules.find.cues import may_have_rule
from compactwatch.rules.find.found import Found, Source, distinct, with_antecedent
from compactwatch.rules.find.grammar import is_command, is_question, without_filler
from compactwatch.rules.find.headings import Topic, carried, topic_of
from compactwatch.rules.find.pasted import Passage, edges, passages
from compactwatch.rules.find.sentences import Span, mask, plain, sentences, unwrap
from compactwatch.rules.find.standing import LASTING

_PLAN = re.compile(r"\s*(?:implement|execute|here is|here's) (?:the|this|my) (?:following )?plan\b", re.I)
_LIST_OF_ORDERS = re.compile(
    r"(?:you (?:must |should )?)?(?:always|never|do not|must not|must|avoid)(?: \w+){0,4}$"
)


def find_in_chat(text: str) -> list[Found]:
    """The standing rules in one user message."""
    return distinct(_find(text)) if may_have_rule(edges(text)) else []


def _find(text: str) -> Iterator[Found]:
    own = list(passages(text))
    # A pasted plan says "must" and "no" about the code that it describes.
    is_plan = bool(_PLAN.match(text)) or sum(passage.kind == "heading" for passage in own) > 1
    lead = ""
    for passage in own:
        source = Source(text[passage.start : passage.end], passage.line)
        masked = mask(unwrap(source.text, width=66))
        spans = list(sentences(masked))
        previous: Span | None = None
        for span in spans:
            sentence = masked[span.start : span.end]
            titles = passage.kind == "heading" or sentence.rstrip("*").endswith((":", "："))
            opens_line = previous is None or "\n" in masked[previous.end : span.start]
            if titles and _heads_rules(sentence):
                lead = source.text[span.start : span.end]
            elif lead and opens_line and not titles and _can_bind(sentence, passage):
                rule = source.quote(span)
                topic = topic_of(lead)
                yield rule if topic is Topic.SCOPE else replace(rule, text=carried(lead, topic, rule.text))
            else:
                rules = [rule for rule in rule_spans(masked, span) if not is_plan or _is_firm(masked, rule)]
                yield from (source.quote(with_antecedent(masked, rule, previous)) for rule in rules)
                if passage.kind != "item" and (opens_line or titles):
                    lead = ""
                if (
                    passage.kind is None
                    and span == spans[-1]
                    and announces_rules(plain(sentence))
                    and not rules
                ):
                    lead = source.text[span.start : span.end]
            previous = span
        if passage.kind == "item" and text[passage.end : passage.end + 1] in "\r\n":
            lead = lead if _list_goes_on(text, passage) else ""
        elif passage.kind is None and spans and source.text[slice(*spans[-1])] != lead:
            lead = ""


def _list_goes_on(text: str, item: Passage) -> bool:
    return bool(re.match(r"\s*(?:[-*•]|\d+[.)]) ", text[item.end : item.end + 40]))


def _heads_rules(title: str) -> bool:
    words = without_filler(plain(title)).rstrip(" :")
    if _LIST_OF_ORDERS.match(words):
        return topic_of(title) in (Topic.BANS, Topic.DUTIES)
    return announces_rules(words) or (len(words.split()) < 3 and topic_of(title) is Topic.BANS)


def _can_bind(sentence: str, passage: Passage) -> bool:
    words = plain(sentence)
    moves_on = passage.kind is None and re.match(r"(?:now|first|next|thanks|ok|start)\b", words)
    return bool(words) and not is_question(words) and not moves_on


def _is_firm(masked: str, rule: Span) -> bool:
    words = without_filler(plain(masked[rule.start : rule.end]))
    return is_command(words) or words.startswith("you ") or bool(LASTING.search(words))
