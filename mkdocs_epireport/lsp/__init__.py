"""The language server: what the commands know, in the terms of the Language Server Protocol."""
