"""Whether a summary is far poorer than this agent's summaries are."""

from statistics import median

from compactwatch.audit.quotation import words_of
from compactwatch.audit.request import FirstRequest
from compactwatch.audit.verdicts import MessageFinding
from compactwatch.events import Kind

_ENOUGH_MESSAGES, _SHORT_REPLY = 5, 4  # words
_QUOTED_SHARE = 0.2  # a collapsed summary on record quoted 7% of the messages, and the worst sound one 45%
_WORK = (Kind.ASSISTANT, Kind.CALL, Kind.RESULT)
_LONG_CYCLE = 20_000  # tokens of it that there were to sum up
_TINY = 60  # tokens of summary
_OF_USUAL = 0.15  # of the length of the session's earlier summaries
_USUAL_OF = 5  # summaries


def collapsed(request: FirstRequest, messages: list[MessageFinding], quotes_messages: bool) -> bool:
    """For an agent that quotes by habit, it quotes next to nothing. For any agent, it is next to empty."""
    number, summary = request.cycle.number, request.compaction.summary
    if summary is None or not request.summary.text:
        return False
    new = [each for each in messages if each.message.entry in request.before.span] if quotes_messages else []
    share = _quoted_share(new, number)
    return _is_next_to_empty(request, summary) if share is None else share < _QUOTED_SHARE


def _quoted_share(messages: list[MessageFinding], number: int) -> float | None:
    """Of the messages that a summary had to stand for. None if they are too few to tell."""
    summed_up = [each for each in messages if each.message.typed and (each.state != "held" or each.restored)]
    if 2 * sum(each.quoted_by == number for each in summed_up) < len(summed_up):  # or spare the counting
        summed_up = [each for each in summed_up if len(words_of(each.message.words)) > _SHORT_REPLY]
    if len(summed_up) < _ENOUGH_MESSAGES:
        return None
    return sum(each.quoted_by == number for each in summed_up) / len(summed_up)


def _is_next_to_empty(request: FirstRequest, summary: int) -> bool:
    session, number, tokens = request.session, request.cycle.number, request.session.entries.tokens
    before = session.compactions.live[max(0, number - _USUAL_OF) : number]
    earlier = [tokens[each.summary] for each in before if each.summary is not None]
    if tokens[summary] >= max(_TINY, _OF_USUAL * median(earlier or [0])):
        return False
    work = (at for at in session.sent(request.before.span) if session.entries.kinds[at] in _WORK)
    return sum(tokens[at] for at in work if at not in request.carried) >= _LONG_CYCLE
