benchmarks:
  hash:
    run: python3 work.py
    results: {metric: time, unit: s}
