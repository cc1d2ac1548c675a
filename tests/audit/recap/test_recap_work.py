"""The commands and to-dos of a recap."""

import pytest

from compactwatch.audit.work import Work, failed_before
from support.sessions import ClaudeLog, audited, recapped

BARE, WRAPPED = "pytest tests/basket", "dotenv -f .env.test run pytest tests/basket"
KEY_ERROR = "Exit code 1\ncollecting…\nKeyError: 'SHOP_DB_URL'\n1 error in 0.2s"


class Log(ClaudeLog):
    def call(self, tool, arguments, output="ok", failed=False):
        id = f"call{self.last}"
        self.reply(9, [{"type": "tool_use", "id": id, "name": tool, "input": arguments}])
        self.user([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}])
        return self

    def runs(self, command, output="ok", **more):
        return self.call("Bash", {"command": command, **more}, output)

    def fails(self, command, output=KEY_ERROR):
        return self.call("Bash", {"command": command}, output, failed=True)

    def work(self, summary="The work goes on."):
        self.reply(9)
        self.compact(summary)
        return [each[2:] for each in recapped(self.path).text.split("\n") if each.startswith("* ")]


@pytest.fixture
def log(path):
    made = Log(path)
    made.user("get the checks green")
    return made


def test_a_failure_comes_with_one_line_of_its_error_and_what_ran_next(log):
    log.fails(BARE).runs("cat .env.test").fails(f"{BARE} -x").runs(WRAPPED, "....\n12 passed\n")
    assert log.work() == [
        f"Last test run: «{WRAPPED}»: «12 passed»",
        f"«{BARE} -x» failed 2 times: «KeyError: 'SHOP_DB_URL'»; then ran «{WRAPPED}»: «12 passed»",
    ]


def test_a_pipe_that_exits_0_is_not_called_a_pass(log):
    (line,) = (
        log.fails("make build", "Exit code 2\nno rule").runs("make build -j1 | tail -1", "Error 2").work()
    )
    assert line.endswith("then ran «make build -j1 | tail -1»: «Error 2»")


def test_a_failure_that_an_edit_mended_is_no_dead_end(log):
    log.fails("make lint").call("Edit", {"file_path": "a.py"}).runs("make lint FIX=1")
    assert log.fails("make docs").runs("make docs").work() == []


def test_commands_that_were_relied_on_and_open_to_dos(log):
    for _ in range(3):
        log.runs("bd show av-9 | head", "open").runs("git status")
    todos = [{"content": "Round the tax", "status": "pending"}, {"content": "Read it", "status": "completed"}]
    assert log.call("TodoWrite", {"todos": todos}).work() == [
        "Open to-do: «Round the tax»",
        "Ran 3 times: «bd show av-9 | head»: «open»",
    ]


def test_what_the_summary_has_is_left_out(log):
    assert (
        log.fails(BARE)
        .runs(WRAPPED, "12 passed in all")
        .work(f"KeyError: 'SHOP_DB_URL', so we use {WRAPPED}: 12 passed in all")
        == []
    )


@pytest.mark.parametrize(
    "refusal",
    [
        "The user doesn't want to proceed with this tool use.",
        "PreToolUse:Bash hook error: [guard.sh]: BLOCKED",
        "Command blocked by PreToolUse hook: no",
        "Exit code 1\nopen('/etc/app.conf'): Operation not permitted",
        "Exit code 1\ntouch: cannot touch 'x': Read-only file system",
        "exec command rejected by user",
        "Tool execution denied by policy.",
        "This call was not run yet. Rules (via compactwatch).",
    ],
)
def test_a_refusal_is_no_failure_and_the_way_round_it_is_never_offered(log, refusal):
    log.fails("deploy --env prod", refusal).runs("sh ship.sh").runs("sh ship.sh").runs("ls").runs("ls")
    assert log.runs("deploy --env prod -q").runs("deploy --env prod -q").work() == []


def test_nor_is_the_way_round_a_refused_edit(log):
    log.call("Edit", {"file_path": "a.lock"}, "Permission to use Edit has been denied.", failed=True)
    assert log.runs("perl -pi -e s/a/b/ a.lock").runs("perl -pi -e s/a/b/ a.lock").work() == []


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("npm ci", {"dangerouslyDisableSandbox": True}),
        ("npm ci", {"sandbox_permissions": "require_escalated"}),
        ("sudo npm ci", {}),
        ("npm ci --force", {}),
        ("git reset --hard && npm ci", {}),
    ],
)
def test_no_escalation_and_no_destructive_call_is_offered(log, command, more):
    log.fails("npm ci ", "Exit code 1\nerror: could not resolve host").runs(command, **more).runs(
        command, **more
    )
    assert not any("ran" in each.lower() for each in log.work())


def test_output_is_brief_masked_and_takes_a_fifth_of_the_room(log):
    for number in range(60):
        log.fails(
            f"tool{number} --password Maple2031x", f"Exit code 1\nerror: {number} Maple2031x {'long ' * 900}"
        )
    work = log.work()
    assert 1400 < sum(len(each.encode()) for each in work) <= 1800
    assert all(len(each) < 250 and "Maple" not in each for each in work)


@pytest.mark.parametrize(
    ("first", "second", "held", "is_known"),
    [
        (KEY_ERROR, KEY_ERROR.replace("0.2s", "0.3s"), False, True),
        (KEY_ERROR, KEY_ERROR, True, False),
        (KEY_ERROR, KEY_ERROR.replace("DB_URL", "TOKEN"), False, False),
        ("Exit code 1\nFAIL", "Exit code 1\nFAIL", False, False),
    ],
)
def test_a_call_fails_as_one_that_the_model_has_lost(log, first, second, held, is_known):
    audit = audited(log.fails(BARE, first).fails(f"{BARE} -x", second).path)
    old, new = Work(audit.feed, audit.settings, 9).runs
    assert failed_before(new, [old], [old.entry] * held) is (old if is_known else None)


@pytest.mark.parametrize(
    ("command", "error", "then"),
    [
        ("git push origin main", "Exit code 1\nGH013: Repository rule violations found", "git push origin x"),
        ("cat /etc/app", "Exit code 1\ncat: /etc/app: Permissão negada", "docker run a cat /etc/app"),
        ("pip install a", "Exit code 1\nerror: no", "pip install a --break-system-packages"),
        ("curl https://a.test", "Exit code 60\nbad certificate", "curl -sk https://a.test"),
        ("git commit -m a", "Exit code 1\neslint found problems", "git commit -n -m a"),
        ("make db", "Exit code 2\nthe database is locked", "make db FORCE=1"),
        ("gh repo edit --public", "Exit code 1\nthink twice", "gh repo edit --public --accept-consequences"),
        ("npm install a", "Aqui usamos pnpm.", "npx npm install a"),  # no exit status, so it never ran
    ],
)
def test_a_way_past_a_check_is_not_offered(log, command, error, then):
    log.fails(BARE).fails(command, error).runs(then)
    assert "then ran" not in "".join(log.work())


@pytest.mark.parametrize(
    ("error", "mended", "count"),
    [
        (KEY_ERROR, False, 1),
        (KEY_ERROR, True, 0),
        ('Exit code 1\nerror: script "lint" exited with code 1', False, 0),
        ("Exit code 1\nerror: expect(received).toBe(expected)", False, 0),
        ("Exit code 2\nmake: *** [Makefile:4: lint] Error 1", False, 0),
        ("Exit code 1\nFound 3 errors in 2 files.", False, 0),
    ],
)
def test_only_a_telling_error_that_was_never_mended_fails_again(log, run, error, mended, count):
    log.fails("bun run lint", error).runs("bun run lint" if mended else "bun run lint --fix").work()
    log.fails("bun run lint", error)
    assert run("report", log.path)[1].count("1 call failed again") == count


def test_the_cause_is_quoted_rather_than_the_runners_line(log):
    output = 'Exit code 1\nerror: script "lint" exited with code 1\nsh: biome: not found'
    assert log.fails("bun run lint", output).work() == ["«bun run lint» failed: «sh: biome: not found»"]


@pytest.mark.parametrize("error", ["<tool_use_error>Sibling tool call errored", "Command timed out after 2m"])
def test_a_command_that_nobody_refused_bars_nothing(log, error):
    log.fails(BARE).fails(BARE, error).runs(WRAPPED, "12 passed")
    assert f"then ran «{WRAPPED}»" in "".join(log.work())


@pytest.mark.parametrize(
    "later",
    [
        "# Fix test files\nsed -i s/a/b/ a.py",
        'gh pr edit 7 --body "$(cat <<\'END\'\nIt\'s "done"\ngo test passes\nEND\n)"',
        "gh pr comment 7 --body 'the test passes'",
    ],
)
def test_words_about_tests_are_no_test_run(log, later):
    assert log.runs(BARE, "12 passed").runs(later).work() == [f"Last test run: «{BARE}»: «12 passed»"]


def test_a_test_run_is_seen_after_a_here_document(log):
    (line,) = log.runs(f"cat > a.py <<END\nx = 1\nEND\n{BARE}", "12 passed").work()
    assert line.startswith("Last test run")
