"""What classes declare and what their methods do, read from syntax."""
