"""Commands that run on several nodes of a Slurm allocation. ghbench itself is on the first."""
