"""Fold events into entries, compactions, a budget and alerts. No I/O."""
