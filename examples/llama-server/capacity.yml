name: capacity
vars: {slots: 8}
python:
  install: gguf==0.19.0

benchmarks:
  tiny-llama:
    env: {OMP_NUM_THREADS: 1, MKL_NUM_THREADS: 1}
    setup: python make_model.py tiny.gguf
    server:
      run: >-
        llama-server --model tiny.gguf --threads 1 --parallel {{ slots }} --ctx-size 2048
        --cache-ram 0 --no-ui --host 127.0.0.1 --port {{ port }}
      ready: http://127.0.0.1:{{ port }}/health
      ready-timeout: 1m
    # So many users each send four requests, one after the other.
    run: >-
      hey -n $((4 * {{ load }})) -c {{ load }} -m POST -T application/json
      -d '{"prompt": "hello", "max_tokens": 16, "ignore_eos": true, "cache_prompt": false}'
      http://127.0.0.1:{{ port }}/v1/completions
    results: stdout
    timeout: 2m
    capacity:
      start: 4
      limits: {mean_e2el: {max: 100ms}}
