"""Turns checked analyses into pages. This package knows nothing of git or of MkDocs."""
