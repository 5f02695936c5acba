"""Joins `project` and `site`: the pages of every analysis, made only where the store lacks them."""

from mkdocs_epireport.publishing.pages import render_all
from mkdocs_epireport.publishing.served import open_analysis, update

__all__ = ["open_analysis", "render_all", "update"]
