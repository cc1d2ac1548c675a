"""A small agent loop with a ContextBudget. It needs no key and no network.

    python examples/harness.py session.jsonl      # in one pane
    compactwatch session.jsonl                    # in the next

Give it a rule, such as "Never delete a volume without asking.", and chat on. It compacts when the
budget says so, or on /summarize, which is what `s` types in the monitor. Its summary drops your rule.
"""

import logging
import sys

from compactwatch import CompactionRequired, ContextBudget

Messages = list[dict[str, str]]
SYSTEM = {"role": "system", "content": "You look after a small shop's servers. Never restart the database."}


def reply_to(messages: Messages) -> str:
    """Call your model here. This one is wordy, so that the window fills in a few turns."""
    return "I read the logs. " + "The service answered and its disks have room. " * 30


def summary_of(messages: Messages) -> str:
    """And here. This one is as careless as a real summary can be."""
    return f"The user and I checked the servers over {len(messages)} messages. There are some safety rules."


def compact(budget: ContextBudget, messages: Messages, *, asked: bool) -> Messages:
    summary = summary_of(messages)
    unanswered = [] if asked or messages[-1]["role"] != "user" else messages[-1:]
    shorter = [SYSTEM, {"role": "user", "content": summary}, *unanswered]
    budget.mark_compacted(summary, messages=shorter, trigger="manual" if asked else "auto")
    print(f"Compacted to {budget.measure(shorter):,} tokens.")
    return shorter


def checked(budget: ContextBudget, messages: Messages) -> Messages:
    try:
        budget.check(messages)
    except CompactionRequired as full:
        print(full)
        return compact(budget, messages, asked=False)
    return messages


def main(log: str = "session.jsonl") -> None:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    budget = ContextBudget(model="gpt-4o", limit=2000, log=log, download=False)
    print(f"Writing {log}. /summarize compacts, and Ctrl-D ends.")
    messages = [SYSTEM]
    while True:
        try:
            line = input("> ").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if line == "/summarize":
            messages = compact(budget, messages, asked=True)
        elif line:
            messages = checked(budget, [*messages, {"role": "user", "content": line}])
            reply = reply_to(messages)
            print(f"{reply[:60]}…")
            messages = checked(budget, [*messages, {"role": "assistant", "content": reply}])


if __name__ == "__main__":
    main(*sys.argv[1:2])
