"""The dtype groups. They are classes so that they are valid, and can be joined, in annotations."""


class Bool:
    """`bool`."""


class SignedInteger:
    """The signed integers of any width."""


class UnsignedInteger:
    """The unsigned integers of any width."""


class Integer:
    """Signed and unsigned integers."""


class Float:
    """The real floats, with bfloat16 and the float8 family."""


class Complex:
    """The complex floats."""


class Inexact:
    """`Float` or `Complex`."""


class Number:
    """`Integer` or `Inexact`, and not `Bool`."""


class Key:
    """JAX's typed random keys, as `jax.random.key` makes them."""
