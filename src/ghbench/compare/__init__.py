"""A run and its baselines to one Comparison, which every report renders. Pure."""
