"""Speed as ratios to plain MkDocs, in one run: `make bench`."""
