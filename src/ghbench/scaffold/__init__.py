"""Finds the benchmarks that a repository has, and writes a suite and a workflow for them."""
