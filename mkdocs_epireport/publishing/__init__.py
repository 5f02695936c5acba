"""Joins `project` and `site`: the pages of every analysis, rendered only where the store lacks them."""

from mkdocs_epireport.publishing.pages import render_all

__all__ = ["render_all"]
