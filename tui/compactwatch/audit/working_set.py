"""The files, to-dos and documents that the model was working with at each compaction."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from compactwatch.audit.request import FirstRequest
from compactwatch.audit.verdicts import Document, LostFile, MessageFinding, OpenTask
from compactwatch.session.calls import FileUse
from compactwatch.session.context import Cycle
from compactwatch.session.feed import Feed
from compactwatch.tools.todos import TodoList

_NAMES_TASK = 0.6  # of a to-do's subject words, in one passage of the summary
_LONG_PASTE = 1000  # characters


class WorkingSet:
    """Follows the live branch. Compactions are taken in order, since each hands on what it kept."""

    def __init__(self, feed: Feed, request: Callable[[int], FirstRequest]) -> None:
        self._feed, self._session, self._request = feed, feed.session, request
        self._kept: list[list[FileUse]] = [[]]  # what the model had as each cycle began
        self._todos: list[TodoList] = [TodoList()]  # its list as the session began, and at each compaction

    def take(self, number: int) -> None:
        """Go on to just before a compaction."""
        while len(self._kept) <= number:
            self._kept.append(self._parted(self._request(len(self._kept) - 1))[0])
        while len(self._todos) <= number + 1:
            calls = Cycle(self._session, len(self._todos) - 2).of(self._session.todo_calls)
            self._todos.append(_todos_after(self._feed, self._todos[-1], (each.entry for each in calls)))

    def files(self, number: int) -> list[LostFile]:
        """Those whose contents went: edited ones first, and then the largest."""
        self.take(number)
        this = self._request(number)
        kept, gone = self._parted(this)
        if this.cycle.closing and len(self._kept) == number + 1:
            self._kept.append(kept)  # or `take` would work it out again
        after = _uses(this.cycle)
        sent_again = {each.path for each in after if each.entry in this.context.span}
        reads = [each for each in after if not each.edited]
        first_reads = {each.path: each.entry for each in reversed(reads)}
        left, lost, cost = (self._tokens(uses) for uses in (kept, gone, reads))
        edited = {each.path for each in (*gone, *kept) if each.edited}
        names = Counter(path.rpartition("/")[2] for path in lost)
        files = [
            LostFile(
                path,
                path in edited,
                _is_named(path, this.summary.text, names) if this.readable else None,
                lost[path],
                entry,
                first_reads.get(path),
                cost[path],
            )
            for path, entry in {each.path: each.entry for each in gone}.items()
            # An edit in the kept tail doesn't bring the file along; reading all of it again does.
            if path not in sent_again and (path not in left or 2 * left[path] < self._largest(gone, path))
        ]
        return sorted(files, key=lambda each: (not each.edited, -each.tokens))

    def tasks(self, number: int) -> list[OpenTask]:
        self.take(number)
        this = self._request(number)
        return [
            OpenTask(each.text, this.summary.names(each.text, _NAMES_TASK) if this.readable else None)
            for each in self._todos[number + 1].open()
        ]

    def _parted(self, request: FirstRequest) -> tuple[list[FileUse], list[FileUse]]:
        """The uses that the compaction kept, and those that it didn't."""
        kept: list[FileUse] = []
        gone: list[FileUse] = []
        for each in (*self._kept[request.cycle.number], *_uses(request.before)):
            (kept if request.keeps(each.entry) else gone).append(each)
        return kept, gone

    def _tokens(self, uses: list[FileUse]) -> Counter[str]:
        """By path. Files that came in one entry share its size."""
        tokens, sharing = self._session.entries.tokens, Counter(each.entry for each in uses)
        totals: Counter[str] = Counter()
        for each in uses:
            totals[each.path] += tokens[each.entry] // sharing[each.entry]
        return totals

    def _largest(self, uses: list[FileUse], path: str) -> int:
        return max(self._session.entries.tokens[each.entry] for each in uses if each.path == path)


def open_tasks_now(feed: Feed) -> list[OpenTask]:
    todos = _todos_after(feed, TodoList(), (each.entry for each in feed.session.todo_calls.live))
    return [OpenTask(each.text, None) for each in todos.open()]


def _todos_after(feed: Feed, before: TodoList, calls: Iterable[int]) -> TodoList:
    todos = TodoList()
    todos.items.update(before.items)
    for each in calls:
        result = feed.session.entries.partners[each]
        if call := feed.message(each):
            todos.apply(call, feed.message(result) if result >= 0 else None)
    return todos


def _uses(cycle: Cycle) -> list[FileUse]:
    session, uses = cycle.session, cycle.of(cycle.session.files)
    return [each for each in uses if session.is_live(each.entry)] if session.hidden else uses


def _is_named(path: str, summary: str, names: Counter[str]) -> bool:
    """By its own name, with its folder's if another file has the same."""
    parts = path.split("/")
    name = "/".join(parts[-2:]) if names[parts[-1]] > 1 else parts[-1]
    at = summary.find(name)
    while at >= 0:
        before, after = summary[max(0, at - 1) : at], summary[at + len(name) :][:2].removeprefix(".")[:1]
        if not any(each.isalnum() or each in ("_", "-") for each in (before, after)) and before != ".":
            return True
        at = summary.find(name, at + 1)
    return False


def documents(request: FirstRequest, messages: Iterable[MessageFinding]) -> list[Document]:
    """Those that the model had before a compaction, dropped ones first."""
    previous, found = request.before, list[Document]()
    had = set(previous.first_request().carried)
    again = {name for name, entry in _documents(request.cycle) if entry in request.context.span}

    def add(name: str, entry: int, held: bool, unsure: bool = request.compaction.event.keep_unknown) -> None:
        found.append(Document(name, entry, "held" if held else "unknown" if unsure else "dropped"))

    for name, (entry, each) in request.compaction.instructions.items():
        if each.document and (entry in previous.span or entry in had):
            unsure = each.resend == "unsure" or (each.resend == "logged" and not request.settled)
            add(name, entry, entry in request.carried or name in again, unsure)
    handoffs = [each.entry for each in request.session.handoffs.live]
    for entry in [at for at in handoffs if at in previous.span or at in had][-1:]:
        add("a handoff", entry, request.keeps(entry))
    for message, state, _, restored, _ in messages:
        if message.pasted >= _LONG_PASTE and (message.entry in previous.span or message.entry in had):
            add(f"a paste of {message.pasted:,} characters", message.entry, state == "held" and not restored)
    return sorted(found, key=lambda each: each.state == "held")


def _documents(cycle: Cycle) -> Iterator[tuple[str, int]]:
    for said in cycle.of(cycle.session.instructions):
        if said.instruction and said.instruction.document:
            yield said.instruction.name, said.entry
