site_name: rankgauge
site_description: Quality, consensus, certainty and planning for partial rankings
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - recipes.md
  - Rankings:
      - report.md
      - concepts.md
      - methods.md
      - certainty.md
      - mvr.md
      - planning.md
      - formats.md
      - large-data.md
  - Experiments:
      - simulation.md
      - paper.md
  - Retrieval:
      - retrieval-tutorial.md
      - search.md
      - evaluation.md
      - links.md
  - Reference:
      - commands.md
      - api.md
      - limits.md
      - performance.md
      - architecture.md
