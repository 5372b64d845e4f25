vars:
  budget: 0.75s # real workloads want minutes: --set budget=2m

benchmarks:
  train:
    # It trains until it is stopped, and writes the time of each iteration on a line.
    run: python3 train.py {{ task }} {{ method }} {{ out }}/iterations.txt
    matrix:
      task: [regression, mlp]
      method: [naive, systrace, monkey-patch, selective]
    run-for: "{{ budget }}"
    repeat: 3 # so that the error bars show the noise between launches
    results:
      path: "{{ out }}/iterations.txt"
      metric: iteration_time
      unit: s
      skip-first: 3
    relative-to: {method: naive}
