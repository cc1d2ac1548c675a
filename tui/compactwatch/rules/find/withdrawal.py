"""Which standing rules a later message takes back."""

from collections.abc import Sequence

from compactwatch.rules.find.found import rule_key


def withdrawn(message: str, standing: Sequence[str]) -> list[int]:
    """Indexes of the standing rules that this message withdraws or replaces."""
    if not message.lower().startswith("forget the rule"):
        return []
    said = rule_key(message)
    return [index for index, rule in enumerate(standing) if rule_key(rule) in said]
