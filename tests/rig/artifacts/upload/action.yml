name: upload-artifact stand-in
description: Uploads files and folders. No globs or exclusions.
inputs:
  name:
    description: The artifact's name.
    default: artifact
  path:
    description: Files and folders, one on each line.
    required: true
  if-no-files-found:
    description: warn, error or ignore.
    default: warn
  include-hidden-files:
    description: Whether to upload names that start with a dot.
    default: "false"
  compression-level:
    description: Accepted, with no effect.
  retention-days:
    description: Accepted, with no effect.
runs:
  using: node20
  main: main.mjs
