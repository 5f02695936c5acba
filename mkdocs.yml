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
  - Getting started: index.md
  - Writing an analysis: writing.md
  - Checking any page: pages.md
  - Reading a site: reading.md
  - Many analyses: collections.md
  - Editors: editors.md
  - Reviewing: reviewing.md
  - Upkeep: upkeep.md
  - Publishing: publishing.md
  - Other plugins: plugins.md
  - Trust and limits: trust.md
  - Reference:
      - format.md
      - evidence.md
      - options.md
      - commands.md
      - api.md
      - findings.md
      - speed.md
      - development.md
  - Records: records/
