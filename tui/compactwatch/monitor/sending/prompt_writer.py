"""Type into an agent's prompt, and only there: look, paste, read back, and then press Enter."""

import re
import time

from compactwatch.agents.base import Agent, Located, Process, environment_of, same_session
from compactwatch.agents.screen import PaneState, Screen
from compactwatch.errors import NotSent
from compactwatch.monitor.sending.orders import Route
from compactwatch.terminal.base import Pane
from compactwatch.terminal.destination import Destination, is_shell
from compactwatch.terminal.processes import running_in, session_named

_SETTLE = 0.25  # seconds; agents merge pastes that come closer together than this
_READ_BACK = 3.0
_SHOWN_LINES = 8
_FOLDED_PASTE = r"\[(?i:paste)[^\]]*\]"
_QUESTION = r"(?i)[\[(]y(es)?/no?[^\n]{0,12}[\])]\W*$|pass(word|phrase)[^\n]*:\s*$"
_PROMPT_ENDS = ">❯›»→:$#%?])"
_PROMPT_WITH_TEXT = r"\S{0,20}[>❯›»] +\S"
_RECOGNISABLE = 30  # characters by which a long text is recognised in a prompt that scrolls


def _without_spaces(text: str) -> str:
    return "".join(text.split())


class PromptWriter(Route):
    """Types into one pane. Every method raises NotSent rather than do something unsafe."""

    def __init__(self, destination: Destination, agent: Agent, located: Located) -> None:
        pane = destination.pane
        self.name = f"pane {pane.id} ({pane.command})" if pane.command else f"pane {pane.id}"
        self.needs_consent = agent.confirm or not destination.known
        self._host, self._pane = pane.host, pane.id
        self._agent = agent
        self._located = located
        self.screen = Screen("")  # as it was last read

    def ready(self) -> bool:
        """True if text may be typed now, and False while the agent is busy."""
        state = self._state()
        if state.draft or (state.state == "unknown" and re.match(_PROMPT_WITH_TEXT, self.screen.last(1))):
            raise NotSent("there is a draft in the agent's prompt; send or clear it first")
        return state.state != "busy"

    def preview(self) -> str:
        return self.screen.last(_SHOWN_LINES)

    def send(self, parts: list[str]) -> None:
        """Each part is a paste of its own: a command and its instructions in one become a prompt."""
        if not self.ready():
            raise NotSent("the agent has just become busy")
        before = self.screen
        for done, part in enumerate(parts, 1):
            self._host.paste(self._pane, part)
            self._read_back(parts[:done], before)
        self._host.enter(self._pane)

    def _read_back(self, parts: list[str], before: Screen) -> None:
        deadline, why = time.monotonic() + _READ_BACK, "the pasted text did not show in the prompt"
        while time.monotonic() < deadline:
            time.sleep(_SETTLE)
            try:
                state = self._state()
            except NotSent as refusal:
                why = str(refusal)
                break
            if state.state == "busy":
                why = "the agent became busy"
                break
            if _holds(state.draft, parts) if state.state == "idle" else _echoed(before, self.screen, parts):
                return
        raise NotSent(f"{why}. Enter was not pressed: check the agent's prompt for leftover text")

    def _state(self) -> PaneState:
        host, id = self._host, self._pane
        pane = host.pane(id)
        if pane is None:
            raise NotSent(f"pane {id} is gone")
        self.screen = Screen(host.read(id), pane.title)
        if id == host.own_pane:
            raise NotSent(f"pane {id} is compactwatch's own")
        if pane.closed_to_keys:
            raise NotSent(f"pane {id} is in copy mode, suspended, or shares its keys with other panes")
        process = self._process_in(pane)
        with environment_of(process):
            state = self._agent.pane_state(self.screen, process)
        if state.state == "unknown" and re.search(_QUESTION, self.screen.last(1)):
            state = PaneState("asking", why="a question")
        if state.state == "asking":
            raise NotSent(f"the agent is waiting for an answer ({state.why or 'a dialog'}); answer it first")
        if state.state == "unknown" and (is_shell(pane) or not self._agent.confirm):
            raise NotSent(f"the agent's screen is not one we know: {state.why or 'no prompt is showing'}")
        return state

    def _process_in(self, pane: Pane) -> Process | None:
        """The agent's process, if one is found. Raises NotSent if the pane runs something else."""
        running = running_in(pane.pid)
        if running is None:
            if is_shell(pane):
                raise NotSent(f"pane {pane.id} shows a shell, not the agent")
            return None
        agent, processes = running
        if agent is not self._agent and self._agent.programs:
            raise NotSent(f"pane {pane.id} runs {agent.title}, not {self._agent.title}")
        process, session = session_named(self._agent, processes) or (processes[-1], None)
        if session and not same_session(session, self._located):
            raise NotSent(f"the agent in pane {pane.id} is in another session")
        return process


def _holds(draft: str, parts: list[str]) -> bool:
    """Whether the prompt holds the parts and nothing else. Agents fold a long paste, or scroll it."""
    draft, head, last = map(_without_spaces, (draft, "".join(parts[:-1]), parts[-1]))
    if draft == head + last:
        return True
    if len(last) > _RECOGNISABLE and re.fullmatch(re.escape(head) + _FOLDED_PASTE, draft):
        return True
    return len(draft) >= _RECOGNISABLE and (head + last).endswith(draft)


def _echoed(before: Screen, after: Screen, parts: list[str]) -> bool:
    """For a screen that we can't read: the text has appeared, and not glued to something typed before."""
    text = _without_spaces("".join(parts))
    old, new = _without_spaces("".join(before.lines)), _without_spaces("".join(after.lines))
    end = text[-_RECOGNISABLE:]
    appeared = new.count(end) > old.count(end) or (new.endswith(end) and not old.endswith(end))
    if not appeared:
        return len(re.findall(_FOLDED_PASTE, new)) > len(re.findall(_FOLDED_PASTE, old))
    opening = "".join(parts).split()[0]
    line = next((line for line in reversed(after.lines) if opening in line), "")
    before_it = line[: line.rfind(opening)].strip(" │┃|")
    return not before_it or (before_it[-1] in _PROMPT_ENDS and not re.match(_PROMPT_WITH_TEXT, before_it))
