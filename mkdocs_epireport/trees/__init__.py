"""The files that reading sees: on disk, in a commit, or in an editor."""
