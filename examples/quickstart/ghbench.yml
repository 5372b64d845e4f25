defaults:
  repeat: 3
  timeout: 1m

benchmarks:
  # With no `results`, the command is timed from outside.
  startup:
    run: python3 -c "import asyncio"
    warmup: 1

  # This command measures itself and prints a table.
  compress:
    run: python3 compress.py {{ codec }}
    matrix:
      codec: [zlib, bz2, lzma]
    results: stdout
    metrics:
      size: {better: lower, exact: true} # it has no noise, so any change counts
