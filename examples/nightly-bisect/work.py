"""Stands in for your code. Raise ITERATIONS in a pull request to see it fail."""

import hashlib
import time

ITERATIONS = 20_000

start = time.process_time()
hashlib.pbkdf2_hmac("sha256", b"key", b"salt", ITERATIONS)
print(time.process_time() - start)
