python:
  install: torch transformers
benchmarks:
  embed:
    run: python embed.py
    turns: true
