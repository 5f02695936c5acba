"""A site's options, and the results of its analyses and pages. Only this package knows what must be checked again."""
