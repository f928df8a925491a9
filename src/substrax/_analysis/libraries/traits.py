"""What a base or a decorator makes of a class."""

from enum import Flag, auto


class Trait(Flag):
    """One thing that holds of a class and of its subclasses."""

    PLAIN = 0
    """It neither sets attributes nor changes how a method is called."""
    RECORD = auto()
    """Its constructor takes its annotated fields."""
    INHERITED = auto()
    """So does that of each subclass, with no decorator."""
    FROZEN = auto()
    PYTREE = auto()
    """Its fields are its children."""
    REGISTERED = auto()
    """It is a pytree, in a way that its fields do not show."""
    VALIDATED = auto()
    """Its constructor converts what it is given, as that of pydantic does."""
    TUPLE = auto()
    DICTIONARY = auto()
    MODEL = auto()
    """A module of a neural network."""
    STATEFUL = auto()
    """It holds weights or other state, which change in place, as in Flax NNX."""
    FUNCTIONAL = auto()
    """Its weights are kept outside it, and it is given them to run, as in Flax Linen."""
    FUNCTIONS = auto()
    """It is nothing but functions, as an optimizer of optax is."""
    KEEPS_INIT = auto()
    """An `__init__` that is written is inherited, in place of one made of the fields."""


FIXED_TREE = Trait.RECORD | Trait.FROZEN | Trait.PYTREE

VALIDATING_CONSTRUCTORS = ("model_validate", "model_validate_json", "model_validate_strings")
"""The class methods that make an instance of a class that is `VALIDATED`."""
