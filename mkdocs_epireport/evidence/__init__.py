"""Anchors and quotations against the bytes of a pinned commit."""
