"""What runs in the benchmark's Python, which may be as old as 3.8 and has no ghbench.

It imports only the standard library and what that Python's program uses itself.
"""
