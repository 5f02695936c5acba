"""Reads one Markdown file into a document. `reader.py` is the entry."""
