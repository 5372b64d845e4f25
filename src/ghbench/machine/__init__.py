"""GPUs, processes and Python environments."""
