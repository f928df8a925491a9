- id: substrax-check
  name: substrax check
  description: Find mistakes in JAX and Flax training code before it runs
  entry: substrax check
  language: python
  types_or: [python, pyi, jupyter]
  # An edit to one file can break a record in another, so the whole project is checked.
  pass_filenames: false
  require_serial: true
