"""Running the searches of a source at a commit."""
