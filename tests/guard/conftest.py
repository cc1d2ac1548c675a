import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home, with a project as the working directory."""
    folder = tmp_path / "home"
    (folder / "project/.git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.chdir(folder / "project")
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder
