python:
  install: gguf==0.19.0

benchmarks:
  tiny-llama:
    matrix:
      concurrency: [1, 2, 4] # not in the server's command, so these share a server
    env: {OMP_NUM_THREADS: 1, MKL_NUM_THREADS: 1}
    setup: python make_model.py tiny.gguf
    server:
      # The four slots share the context. Without caches, every request does all of its work.
      run: >-
        llama-server --model tiny.gguf --threads 1 --parallel 4 --ctx-size 1024
        --cache-ram 0 --no-ui --host 127.0.0.1 --port {{ port }}
      ready: http://127.0.0.1:{{ port }}/health
      ready-timeout: 1m
    run: >-
      hey -n 8 -c {{ concurrency }} -m POST -T application/json
      -d '{"prompt": "hello", "max_tokens": 16, "ignore_eos": true, "cache_prompt": false}'
      http://127.0.0.1:{{ port }}/v1/completions
    results: stdout
    timeout: 2m
