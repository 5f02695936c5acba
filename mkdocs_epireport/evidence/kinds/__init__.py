"""One module for each kind of evidence. Each has a subclass of `EvidenceKind`, which `registry.py` lists."""
