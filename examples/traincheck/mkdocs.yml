site_name: Tracer
theme:
  name: material
  font: false # or every visitor's browser asks Google for fonts
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
