"""What is particular to jax: its transforms, control flow and pytrees."""
