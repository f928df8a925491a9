"""The `checkpoint-*` rules."""
