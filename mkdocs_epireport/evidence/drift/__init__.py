"""Following evidence to another commit."""
