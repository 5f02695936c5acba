"""Checked analyses to pages. Knows nothing of git or of MkDocs."""
