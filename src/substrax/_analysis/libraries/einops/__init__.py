"""einops."""
