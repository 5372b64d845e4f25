slurm: {time: 1h, cpus: 2}

benchmarks:
  train:
    matrix: {nodes: [1, 2, 3]}
    nodes: "{{ nodes }}"
    env: {OMP_NUM_THREADS: 1}
    timeout: 5m # a rank that waits for another would wait for half an hour
    run: >-
      torchrun --nnodes {{ nodes }} --node-rank {{ node_rank }}
      --master-addr {{ first_node }} --master-port {{ port }} train.py
