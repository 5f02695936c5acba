"""Running git, and reading repositories with it."""
