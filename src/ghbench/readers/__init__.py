"""One module per format: text to results. Pure."""
