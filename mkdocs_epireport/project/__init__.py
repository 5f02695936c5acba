"""A site's options, and the results of its analyses. Only this package knows what must be checked again."""
