"""Source text in, findings and facts out. It needs neither mypy nor the libraries that it models."""
