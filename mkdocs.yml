site_name: mkdocs-epireport
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.indexes, navigation.prune]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light}
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - epireport:
      fetch: false
      show_source: true
nav:
  - Start:
      - index.md
      - writing.md
      - reading.md
      - trust.md
  - Tasks:
      - pages.md
      - editors.md
      - scripts.md
      - reviewing.md
      - upkeep.md
      - publishing.md
      - collections.md
      - plugins.md
  - Reference:
      - format.md
      - evidence.md
      - options.md
      - commands.md
      - api.md
      - Finding codes: findings.md
      - speed.md
      - development.md
  - Records: records/
