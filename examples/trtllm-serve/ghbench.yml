vars:
  gpus: 0 # the toy server needs none

slurm:
  time: 30m

benchmarks:
  toy-model:
    matrix:
      max_batch_size: [2, 16] # in the server's command: a server for each
      concurrency: [1, 4, 16] # not in it: these share that server
    gpus: "{{ gpus }}"
    container:
      image: python:3.12-slim
    server:
      run: python3 serve.py --port {{ port }} --max-batch-size {{ max_batch_size }}
      ready: http://127.0.0.1:{{ port }}/health
      ready-timeout: 1m
    run: python3 load.py --port {{ port }} --max-concurrency {{ concurrency }}
    results: stdout
    timeout: 5m
    retries: 1
