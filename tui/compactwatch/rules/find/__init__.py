"""Find standing rules in instruction files and in what the user types."""

from compactwatch.rules.find.chat import find_in_chat
from compactwatch.rules.find.files import find_in_file
from compactwatch.rules.find.found import Found, rule_key
from compactwatch.rules.find.withdrawal import withdrawn

__all__ = ["Found", "find_in_chat", "find_in_file", "rule_key", "withdrawn"]
