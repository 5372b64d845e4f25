"""Files of load generators, trainers and device tools, as in `samples`, and their first results."""

SAMPLES = {}
FIRST_RESULT = {}
