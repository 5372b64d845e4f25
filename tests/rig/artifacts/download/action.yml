name: download-artifact stand-in
description: Downloads this run's artifacts. No download from another run.
inputs:
  pattern:
    description: The names to download. The only wildcard is *.
    default: "*"
  path:
    description: The destination folder.
    default: .
  run-id:
    description: Only this run's own id works.
  github-token:
    description: Accepted, with no effect.
  merge-multiple:
    description: Puts all files directly in the destination, with no folder for each artifact.
    default: "false"
runs:
  using: node20
  main: main.mjs
