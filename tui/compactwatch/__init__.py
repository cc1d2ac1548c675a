"""Watch a coding agent's context fill, and see which rules survive compaction."""

__version__ = "0.1.0"
