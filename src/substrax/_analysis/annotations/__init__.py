"""What annotations say of arrays. They are evaluated as values, as Python itself does."""
