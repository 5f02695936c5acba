"""The search indexes of the records: the theme's, and Pagefind's."""
