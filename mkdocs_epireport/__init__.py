"""Cross-linked MkDocs sites from epistemic reports. Every module of this package is private."""

__version__ = "0.1.0"
