"""A history to its steps, events, culprits and acceptances. Pure."""
