# The site that ghbench builds where there is no MkDocs project.
# It opens from disk and asks nothing of another host, so it has no search and no web fonts.
site_name: Benchmarks
use_directory_urls: false
plugins: []
extra_css: [ghbench.css]
theme:
  name: material
  font: false
  features: [toc.integrate]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}
