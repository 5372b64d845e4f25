"""GPUs by vendor, behind one interface."""
