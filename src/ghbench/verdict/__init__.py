"""One series' evidence to its one verdict, and the verdicts to the gate's answer. Pure."""
