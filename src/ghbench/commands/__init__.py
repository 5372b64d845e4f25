"""One module for each command: its options, and the wiring of the parts below."""
