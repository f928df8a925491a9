"""What is allowed and why, shared by the runtime and the mypy plugin so that they agree."""
