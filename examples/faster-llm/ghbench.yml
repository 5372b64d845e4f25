python:
  install: torch transformers
benchmarks:
  generate:
    run: python generate.py
