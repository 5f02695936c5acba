"""Joins `project` and `site`: the pages of every analysis, made only where the store lacks them."""

from mkdocs_epireport.publishing.doc_links import backlinks_in, doc_links_of
from mkdocs_epireport.publishing.pages import render_all
from mkdocs_epireport.publishing.served import open_analysis, update

__all__ = ["backlinks_in", "doc_links_of", "open_analysis", "render_all", "update"]
