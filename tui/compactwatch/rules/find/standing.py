"""Whether a clause typed in chat outlasts the current request."""

import re

from compactwatch.rules.find.grammar import (
    ABOUT_NOW,
    FORBIDDEN,
    POLITE,
    imperative,
    is_command,
    is_fragment,
    pattern,
    without_filler,
)
from compactwatch.rules.find.words import FUNCTION_WORDS, word_set

# A message with none of these words has no English rule.
CUES = word_set(
    """never always not no nothing stop quit avoid refrain must should shall only prefer prefers rather keep
    stick stay leave treat use using ask tell let check confirm remember rule rules policy convention forward
    future from henceforth hereafter rest whole entire throughout session conversation every each all any
    everything anything whenever unless until without before after limits forbidden prohibited banned disallowed
    mandatory hands frozen circumstances account reply respond answer answers replies responses speak talk call
    be max maximum most default assume enough less fewer go goes belong belongs if when times general"""
)

LASTING = pattern(
    r"""\b(?:(?:from|form) (?:now|here|this point|today) (?:on|onwards?|forward)|from now|(?:going|moving) forward
    |in (?:the )?future|henceforth|hereafter|for (?:all )?future \w+|for the (?:rest|remainder|duration) of
    |(?:this|the) (?:whole|entire) (?:session|conversation|chat|time|project|task)|throughout (?:this|the) (?:session|\w+)
    |(?:for|in|during) this (?:session|conversation|chat)|until (?:i (?:say|tell|give|approve|confirm|ask)|further notice
    |told)|unless (?:i (?:\w+ly )?(?:say|tell|ask|approve)|(?:\w+ly )?(?:asked|told))|ever again|at all times
    |as a (?:general )?rule|in general|no matter what|next time
    |without (?:asking|checking with|telling me|my (?:\w+ )?(?:ok|okay|approval|permission|go-ahead|say)))\b"""
)
_RECURRING = pattern(
    r"""\b(?:whenever|(?:every|each|any) time|(?:before|after|with|for|on|in|at the (?:end|start) of) (?:every|each|any)
    (?: single| new)? (?:commit|push|change|edit|step|task|pr|reply|response|answer|message|turn|merge|release|deploy|fix
    |feature|bug|file you|function you|test you)|(?:before|after) (?:every|any)|(?:every|each|any|all) new
    |(?:every|each|any|all) (?:\w+ ){1,2}you|(?:any|every)thing you|before (?:you )?(?:commit|committing|push|pushing
    |saying|claiming|say|tell|telling)|as you go|when in doubt)\b"""
)
_HABIT_CONDITION = pattern(
    r"""(?:(?:if|when) (?:you (?:are )?(?:ever |not )?(?:unsure|sure|stuck|uncertain|in doubt|need|have to|add|touch|change
    |write|create|edit|modify|commit|find|hit|run into|notice|make|think|want to|get stuck|can not|do not know)
    |unsure|in doubt|i (?:say|ask|type|paste|send)|(?:something|anything) |(?:a|an|any) \w+ )|(?:when|while|before) \w+ing )"""
)
_HOW_TO_WORK = pattern(
    r"""(?:(?:stop|quit) (?:\w+ly |fucking )?(?!\w*thing|string|running the|working on)\w+ing\b|(?:stop|enough) with the
    |avoid |refrain from|prefer |stick (?:to|with) |stay (?:out of|away|in|inside|within|on|off|under)\b
    |only (?:ever )?(?:use|touch|edit|modify|change|commit|push|run|work|write|read|ask|reply|answer|add)\b
    |use only|treat .* as |leave .* (?:alone|untouched)|assume (?:i|that i|we) |default to |call me 
    |keep (?:(?:your|all|the|every|each|any) )?(?:\w+ )?(?:answers|replies|responses|commits|messages|changes|diffs|prs
    |functions|files|lines|comments|explanations|summaries|things|everything|tests)\b
    |keep .* (?:short|brief|small|concise|minimal|simple|under \d|below \d|in sync|in step|up to date|out of|compatible
    |green|stable|unchanged|intact)|be (?:more |less |very )?(?:concise|brief|terse|direct|blunt|honest|verbose|careful with)
    |(?:reply|respond|answer|speak|talk|write)(?: to me)?(?: only)? in (?!the |a |this |that |CODE|chat)\w+
    |(?:ask|check with|confirm with|tell|warn|ping|show)(?: me)?\b.* (?:before|first$)|let me \w+ .*before
    |(?:get|wait for) my (?:ok|approval|go-ahead|permission|confirmation)
    |use (?!the |this |that |a |an ).*(?: for (?:all|every|any)| everywhere| only$| exclusively| in this (?:repo|project|codebase))
    |(?:max|maximum|at most|no more than) \d|nothing (?:goes|gets|leaves|ships) )"""
)
_WRAPPER = pattern(
    r"""(?:(?:remember|make sure|be sure|try|lets|keep in mind|i (?:would )?(?:want|need|like|expect) you)
    (?: to| that| you| we)? |you (?:should|must|need to|have to|are to|gotta) )"""
)
_CUSTOM = pattern(
    r"""(?:we (?:always|never|only|do not(?: ever)?) (?!have|need|know|want|see|get|had|got|care|\w+ed\b|\w+s\b)\w+
    |we (?:use|prefer|follow|write|indent|name|are using|are on)\b.*\b(?:not|here|only|never|everywhere|for (?:all|everything)
    |in this (?:repo|project|codebase|team))\b|this (?:repo|project|codebase|team) (?:only )?uses .*\bnot\b
    |i (?:\w+ly |would )?prefer (?!the |this |that |it |option)|i (?:always|never|would only|only) want
    |i (?:would )?(?:want|need|like|expect) (?:all|every|each|no) |i do not (?:ever )?want (?:you|any|to see)
    |i would rather you |(?:our|the|my|house|team|company) (?:convention|rule|policy|standard) (?:here )?is
    |you (?:may|can) (?:only|never)|you (?:may|must|should|shall) not(?! have| need| be able| see)|you can not (?:use|touch|edit|change|push)
    |you are (?:not|never|only) (?:allowed|permitted|to)\b|you must (?!have|be (?:kidding|joking))\w+)"""
)
_DUTY = re.compile(
    r"\b(?:must|shall)\b(?! (?:have (?:been|\w+ed|\w+en)|be (?:a |an |the |some|why|because|\w+ing)))"
)
_GENERAL_DUTY = pattern(
    r"""^(?:all|every|each|any|anything|everything|new|no|nothing)\b.* (?:should|needs?|has to|have to|requires?|go(?:es)? (?:in|into|through|under)
    |belongs?|gets? (?:a|an|its))\b|\b(?:should|needs? to|ha(?:s|ve) to|is to|are to) (?:always|never|only ever)\b
    |^(?!this|that|the |these|those|it |i |we |they)(?:\w+ ){0,2}\w+s (?:should(?! have| now| pass| work)|ha(?:ve) to|go (?:in|under|through)|belong in
    |can not change|stay)\b|\b(?:is|are) (?:frozen|read only) (?:for|until)"""
)
_PARTICULAR = re.compile(r"(?:this|that|it|they|these|those|i|there|something|he|she)\b")
_NO_THING = pattern(
    r"""no (?!(?:more )?(?:idea|ideas|problem|problems|prob|worries|worry|need|luck|clue|rush|hurry|thanks|thank|way|wait|no|longer|one
    |dice|good|joy|difference|change|effect|errors?|output|response|results?|issues?|such|matter|wonder|big|biggie|pressure
    |offense|kidding|sorry|sign|questions?|luck|crash|crashes|warnings?|failures?|objections?|preference|complaints|time
    |lets|actually|keep|use|go|leave|try|stop|revert|put|make|remove)\b)"""
)
_X_NOT_Y = re.compile(
    r"use (?!the |this |that |it |a |an )(?:\S+ ){1,6}(?:, |and )?(?:not|never|no|instead of|rather than) "
)
_X_ONLY = re.compile(r"(?:[\w.+-]+ ){1,3}only(?: please)?$")


def is_standing(clause: str, before: str, sentence: str) -> bool:
    """Whether the clause states a rule. `before` is the part of its sentence that leads up to it."""
    clause = without_filler(clause)
    polite = POLITE.match(clause)
    clause = clause[polite.end() :] if polite else clause
    lasting = LASTING.search(f"{before} {clause}")
    if not lasting and ABOUT_NOW.search(f"{before} {clause}"):
        return False
    if lasting:
        opening = LASTING.match(clause)
        clause = without_filler(clause[opening.end() :].lstrip()) if opening else clause
    wrapper = _WRAPPER.match(clause)
    order = clause[wrapper.end() :] if wrapper else clause
    if (polite or wrapper) and order.startswith("not "):
        order = "do " + order.replace("not to ", "not ", 1)
    if is_command(order) or _HOW_TO_WORK.match(order) or _CUSTOM.match(clause):
        return True
    if imperative(order) or order.startswith("do not forget"):
        context = f"{before} {clause}"
        return bool(
            lasting
            or _RECURRING.search(context)
            or _HABIT_CONDITION.match(without_filler(before))
            or _X_NOT_Y.match(sentence, max(0, sentence.find(order)))
            or re.search(r"\b(?:always|never)$|^(?:make sure|ensure).* (?:always|never|should ask)\b", clause)
        )
    if polite:
        return False
    if lasting and _looks_ahead(clause, lasting[0]):
        return True
    return _is_bare_ban(clause) or _states_duty(clause) or _has_unmarked_condition(clause)


def _looks_ahead(clause: str, marker: str) -> bool:
    """With "from now on", a statement is a rule too, unless it is a plan or a guess."""
    if len(clause.split()) < 2 or re.match(
        r"(?:i|we|it|that|this) (?:will|might|may|could|am|was)\b|maybe", clause
    ):
        return False
    if marker.startswith(("from", "going", "moving", "hence", "for the re")):
        return len(LASTING.sub("", clause).split()) > 2 or marker not in clause
    return bool(re.search(r"\b(?:should|must|want|needs? to|ha(?:ve|s) to|only|no|stays?|frozen)\b", clause))


def _is_bare_ban(clause: str) -> bool:
    """A rule without a verb: "no new dependencies", "standard library only"."""
    words = clause.split()
    if len(words) < 2 or len(words) > 14 or not is_fragment(clause):
        return False
    if _X_ONLY.match(clause):
        return FUNCTION_WORDS.isdisjoint(words[: words.index("only")]) and words[0] != "only"
    if not _NO_THING.match(clause) or (words[1] in FUNCTION_WORDS and words[1] != "more"):
        return False
    return not re.search(
        r"\b(?:found|left|yet|so far|either|though|anymore|showing|here|there|now|\w{3,}ed)$", clause
    )


def _states_duty(clause: str) -> bool:
    if FORBIDDEN.search(clause) or (_GENERAL_DUTY.search(clause) and not re.search(r"\bhappen", clause)):
        return not re.match(r"i |it is|apparently", clause)
    return bool(_DUTY.search(clause)) and not _PARTICULAR.match(clause)


def _has_unmarked_condition(clause: str) -> bool:
    """A condition and an order with no comma between them: "whenever you add a route write a test"."""
    if not (_RECURRING.match(clause) or _HABIT_CONDITION.match(clause)) or re.match(
        r"\w+ (?:time )?i (?!say|ask)", clause
    ):
        return False
    words = clause.split()
    return any(
        words[at - 1] not in FUNCTION_WORDS - {"it", "them", "please", "just", "something", "anything"}
        and (imperative(rest := " ".join(words[at:])) or is_command(rest))
        for at in range(2, min(len(words) - 1, 16))
    )
