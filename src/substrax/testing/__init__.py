"""Assertions for your tests: that an object resumes, and that a record reads back."""

from substrax.testing._resume import assert_resumes
from substrax.testing._round_trip import assert_round_trips

__all__ = ["assert_resumes", "assert_round_trips"]
