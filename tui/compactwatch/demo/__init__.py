"""A make-believe agent that writes a plain session, for `compactwatch demo`."""
