site_name: ghbench
site_description: Benchmarks on self-hosted GPU runners
site_url: https://ghbench.github.io/ghbench/
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}
markdown_extensions: [pymdownx.highlight, pymdownx.superfences, tables, {toc: {permalink: true}}]
validation: {omitted_files: warn, anchors: warn}
not_in_nav: /benchmarks/ # written by the Benchmarks workflow
nav:
  - index.md
  - tutorial.md
  - Guides:
      - starting.md
      - suite.md
      - pull-requests.md
      - verdicts.md
      - same-outputs.md
      - sides.md
      - turns.md
      - bisecting.md
      - explain.md
      - formats.md
      - gpus.md
      - serving.md
      - capacity.md
      - nodes.md
      - fleet.md
      - outputs.md
      - merging.md
      - history.md
      - publishing.md
      - dashboard.md
      - runners.md
      - switching.md
      - security.md
      - troubleshooting.md
  - Reference:
      - glossary.md
      - reference/actions.md
      - reference/commands.md
      - reference/suite.md
      - figures.md
      - code.md
  - Our own benchmarks: https://ghbench.github.io/ghbench/benchmarks/
