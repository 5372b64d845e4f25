defaults:
  matrix:
    batch_size: [1, 4, 16]
  results: "{{ out }}/metrics.json"
  timeout: 5m

benchmarks:
  toy-small:
    run: python3 generate.py toy-small --batch-sizes {{ batch_size }} --output {{ out }}/metrics.json
  toy-large:
    run: python3 generate.py toy-large --batch-sizes {{ batch_size }} --output {{ out }}/metrics.json
