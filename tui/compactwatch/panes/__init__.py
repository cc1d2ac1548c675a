"""Find the agent's pane, and type into it safely."""
