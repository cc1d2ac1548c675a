"""For people who write their own agent loop: docs/own-harness.md."""
