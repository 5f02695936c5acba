"""Results as text, as JSON, and as the forges read them."""
