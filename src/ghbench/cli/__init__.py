"""The command line: each command is its options as data, and one function of `app`."""
