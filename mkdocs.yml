site_name: substrax
theme: readthedocs
exclude_docs: examples/
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      enable_inventory: false
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_source: false
            show_if_no_docstring: true
            heading_level: 2
nav:
  - Tutorial: index.md
  - records.md
  - configs.md
  - arrays.md
  - shapes.md
  - operations.md
  - checkpoints.md
  - stubs.md
  - types.md
  - checking.md
  - plan.md
  - editor.md
  - rules.md
  - migrating.md
  - reference.md
  - benchmarks.md
  - stability.md
  - Changelog: changelog.md
  - architecture.md
  - contributing.md
