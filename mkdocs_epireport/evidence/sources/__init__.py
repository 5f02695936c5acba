"""Getting a source at a commit, and its addresses on the web."""
