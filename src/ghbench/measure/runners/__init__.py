"""The ways to run a launch: as a process, in a container, against a server, and under Slurm."""
