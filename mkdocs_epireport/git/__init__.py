"""Plain access to git repositories, through GitPython."""
