"""Stored runs, in a directory or on a git branch."""
