"""Runs the actions without GitHub: one job under its own runner, or a whole workflow under act."""
