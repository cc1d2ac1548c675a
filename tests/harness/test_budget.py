import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest
import tiktoken

from compactwatch import CompactionRequired, ContextBudget

FRAME = 3 + 3  # one message, one request


def of_size(tokens):
    return [{"role": "user", "content": "x" * (tokens - FRAME - len("user"))}]


def warnings(caplog):
    return [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        ({"role": "user", "content": "héllo"}, ["user", "héllo"]),
        ({"role": "assistant", "content": None}, ["assistant"]),
        ({"role": "user", "content": "a <|endoftext|> b"}, ["user", "a <|endoftext|> b"]),
        ({"role": "user", "content": [{"type": "text", "text": "one"}, "two"]}, ["user", "one", "two"]),
        (
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [
                    {"id": "c1", "type": "function", "function": {"name": "sh", "arguments": "{}"}}
                ],
                "usage": {"prompt_tokens": 5000},
            },
            ["assistant", "sh", "{}"],
        ),
        (
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "t", "name": "sh", "input": {"id": 7}}],
            },
            ["assistant", "sh", '{"id": 7}'],
        ),
        (
            {
                "role": "user",
                "content": [{"type": "tool_result", "content": [{"type": "text", "text": "out"}]}],
            },
            ["user", "out"],
        ),
        (SimpleNamespace(role="assistant", content="hi"), ["assistant", "hi"]),
        (SimpleNamespace(model_dump=lambda **_: {"role": "tool", "content": "hi"}), ["tool", "hi"]),
    ],
)
def test_it_counts_what_the_model_is_sent(encoded, message, texts):
    budget = ContextBudget("a-model-of-our-own", limit=1000)
    assert budget.measure([message]) == FRAME + len("".join(texts).encode())
    assert not budget.estimated


def test_an_image_is_not_counted_by_its_bytes(encoded):
    image = {"type": "image", "source": {"type": "base64", "data": "A" * 500_000}}
    assert ContextBudget().measure([{"role": "user", "content": [image]}]) == FRAME + len("user") + 1000


def test_only_new_or_changed_text_is_encoded(encoded):
    budget, messages = ContextBudget(), [{"role": "user", "content": f"message {n}"} for n in range(50)]
    before = budget.measure(messages)
    budget.measure(messages[:1])
    encoded.clear()
    messages[3]["content"] += " and more"
    assert budget.measure([dict(each) for each in messages]) == before + len(" and more")
    assert encoded == ["message 3 and more"]


def test_the_levels_are_inclusive(encoded, caplog):
    budget = ContextBudget(limit=1000)
    assert budget.check([]) == (0, 0)
    assert budget.check(of_size(699)) == (699, 0.699)
    assert not warnings(caplog)
    assert budget.check(of_size(700)) == (700, 0.7)
    assert warnings(caplog) == [
        "Context is at 700 of 1,000 tokens (70%, counted with tiktoken o200k_base); no compaction yet. "
        "Compact before it reaches 85%."
    ]
    budget.check(of_size(849))
    for _ in range(2):
        with pytest.raises(CompactionRequired, match="850 of 1,000") as raised:
            budget.check(of_size(850))
    assert isinstance(raised.value, RuntimeError)
    assert (raised.value.used, raised.value.limit, raised.value.ratio) == (850, 1000, 0.85)


def test_it_warns_once_for_each_crossing(encoded, caplog, monkeypatch):
    budget = ContextBudget(limit=1000)
    for size in (710, 750, 690, 710):
        budget.check(of_size(size))
    assert len(warnings(caplog)) == 1
    for size in (300, 710):
        budget.check(of_size(size))
    assert len(warnings(caplog)) == 2
    assert budget.last_compaction is None
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    budget.mark_compacted()
    assert budget.last_compaction == 1000.0
    monkeypatch.setattr(time, "time", lambda: 1300.0)
    budget.check(of_size(720))
    assert "last compaction 5m ago" in warnings(caplog)[2]


def test_offline_figures_are_labelled(caplog):
    budget = ContextBudget(limit=1000)
    used, _ = budget.check([{"role": "user", "content": "word " * 630}])
    assert budget.estimated
    assert f"~{used} of 1,000 tokens (76%, estimated from length)" in warnings(caplog)[0]


def test_it_does_not_wait_for_a_download_and_counts_once_that_is_done(monkeypatch):
    arrived, before = threading.Event(), set(threading.enumerate())
    encoding = SimpleNamespace(encode_ordinary=list)
    monkeypatch.setattr(tiktoken, "get_encoding", lambda name: arrived.wait(30) and encoding)
    budget = ContextBudget()
    assert budget.measure(of_size(500)) < 200
    arrived.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert budget.estimated  # as the last figure was
    assert (budget.measure(of_size(500)), budget.estimated) == (500, False)


@pytest.mark.parametrize(("limit", "tokens"), [(None, 128_000), ("200k", 200_000), (2e5, 200_000)])
def test_the_limit(limit, tokens):
    assert ContextBudget("gpt-4o", limit).limit == tokens


@pytest.mark.parametrize("limit", [0, -5, "lots", True, 0.7, None])
def test_a_bad_limit_is_named(limit):
    with pytest.raises(ValueError, match="limit="):
        ContextBudget("a-model-of-our-own", limit)


@pytest.mark.parametrize("messages", ["hello", {"role": "user"}, None, ["hello"], [None]])
def test_what_is_no_list_of_messages_is_named(messages):
    with pytest.raises(TypeError, match=r"messages.* must be a"):
        ContextBudget().check(messages)


def test_the_package_imports_nothing_until_it_is_used():
    code = (
        "import sys; known = set(sys.modules); import compactwatch; print(set(sys.modules) - known);"
        "from compactwatch import ContextBudget; print('textual' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'compactwatch'}\nFalse\n"
