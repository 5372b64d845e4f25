"""Profilers' files to parts, with a module for each format."""
