"""Python's own functions and containers, as far as sizes, settings and layers pass through them."""
