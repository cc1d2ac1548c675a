"""Watch a session as it grows, and act on it. No screen code."""
