"""Figures: `choice` and `trends` turn data into panels, and `sheet` turns panels into a file."""
