"""Files of other languages' harnesses, as in `samples`, and their first results."""

SAMPLES = {}
FIRST_RESULT = {}
