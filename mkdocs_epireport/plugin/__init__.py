"""The MkDocs plugin."""

from mkdocs_epireport.plugin.hooks import EpireportPlugin

__all__ = ["EpireportPlugin"]
