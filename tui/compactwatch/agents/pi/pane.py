"""Read pi's screen."""

from compactwatch.agents.screen import Look, Screen


def look(screen: Screen) -> Look:
    return Look("unknown")
