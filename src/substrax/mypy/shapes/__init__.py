"""`array-shape`, `array-dtype` and `array-spec`: shapes followed beside mypy's types.

mypy's types cannot carry a shape soundly, and it drops jaxtyping's annotations. So `flow` runs a
module's own syntax on abstract values, `operations` says what each library call does to them, and
only `rule` knows of mypy.
"""
