- id: substrax-check
  name: substrax check
  description: Find mistakes in JAX and Flax training code before it runs
  entry: substrax check
  language: python
  # pre-commit may itself run on an older Python, which it would otherwise use.
  language_version: ">=3.12"
  types_or: [python, pyi, jupyter]
  # An edit to one file can break a record in another, so the whole project is checked.
  pass_filenames: false
  require_serial: true
