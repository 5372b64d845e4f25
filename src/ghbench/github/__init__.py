"""The only code that knows it is on GitHub."""
