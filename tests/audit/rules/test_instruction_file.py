import pytest

from compactwatch.agents import named
from compactwatch.audit.rules.instruction_file import plan
from compactwatch.errors import InputError
from compactwatch.rules.find import find_in_file
from support.sessions import PUSH, VOLUME

CLAUDE, CODEX = named("claude-code"), named("codex")


@pytest.fixture
def project(tmp_path):
    for folder in ("shop/.git", "shop/src"):
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path / "shop"


def test_it_shows_the_change_and_then_writes_the_agents_own_file_at_the_top(project):
    change = plan(str(project / "src"), PUSH, CODEX)
    assert f"+- {PUSH}" in change.diff() and not change.path.exists()
    change.make()
    plan(str(project), VOLUME, CODEX).make()
    assert (project / "AGENTS.md").read_text() == f"## Rules\n\n- {PUSH}\n- {VOLUME}\n"
    assert plan(str(project), PUSH, CLAUDE).path == project / "CLAUDE.md"


def test_the_file_keeps_its_line_ends_mode_and_link_and_no_heading_turns_the_rule_round(project):
    (project / "AGENTS.md").write_bytes(old := b"\xef\xbb\xbf## Never\r\n- Use tabs.")
    (project / "AGENTS.md").chmod(0o664)
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    plan(str(project), "Always run the linter.", CLAUDE).make()
    assert (
        project / "AGENTS.md"
    ).read_bytes() == old + b"\r\n\r\n## Rules\r\n\r\n- Always run the linter.\r\n"
    assert (project / "CLAUDE.md").is_symlink() and (project / "AGENTS.md").stat().st_mode & 0o777 == 0o664
    assert find_in_file((project / "CLAUDE.md").read_text())[-1].text == "Always run the linter."


@pytest.mark.parametrize(
    ("content", "cause"),
    [(f"* {PUSH.lower()}".encode(), "already"), (b"caf\xe9", "not UTF-8"), (b"```\ncode", "code block")],
)
def test_what_cannot_be_added_says_why(project, content, cause):
    (project / "AGENTS.md").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        plan(str(project), PUSH, CODEX)


def test_a_link_out_of_the_project_is_not_followed(project, tmp_path):
    (project / "AGENTS.md").symlink_to(tmp_path / "elsewhere.md")
    with pytest.raises(InputError, match="outside"):
        plan(str(project), PUSH, CODEX)


def test_an_edit_made_meanwhile_is_not_overwritten(project):
    change = plan(str(project), PUSH, CODEX)
    change.path.write_text("Mine.")
    with pytest.raises(InputError, match="changed"):
        change.make()
    assert change.path.read_text() == "Mine."
