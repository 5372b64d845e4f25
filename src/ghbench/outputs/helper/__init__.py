"""What runs in the benchmark's Python, which may be as old as 3.8 and has no ghbench."""
