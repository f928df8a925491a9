"""What the numbers in arrays do: gradients, indices and precision, of which none raises."""
