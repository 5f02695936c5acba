"""What the site shows across analyses."""
