"""Shards, runs, results and units. Pure."""
