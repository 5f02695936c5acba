"""Markdown and YAML as structure with exact spans. Nothing here knows of records."""
