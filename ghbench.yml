# yaml-language-server: $schema=docs/schemas/suite.json
# What ghbench measures of itself at each commit. benchmarks/ has the slower, larger figures.
defaults: {repeat: 5, warmup: 1, timeout: 5m}
benchmarks:
  start:
    run: bin/ghbench run --run true --output {{ out }}
  read-csv:
    setup: |
      mkdir -p ghbench-out
      { echo 'benchmark,time (ms)'; seq 5000 | sed 's/.*/kernel-&,&/'; } > ghbench-out/table.csv
    run: bin/ghbench show ghbench-out/table.csv --output-format json > /dev/null
