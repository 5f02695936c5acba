"""Files to records, links, ledger entries, anchors and quotations, each with its position."""
