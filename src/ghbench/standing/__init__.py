"""What is known now of each case, series, suite and pull request, from the stored checks."""
