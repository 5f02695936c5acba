"""Edits to records and new files: what the commands and the editor plan, and how a plan is written to disk."""
