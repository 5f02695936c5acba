"""What a search knows of the records."""
