"""`mkdocs serve`: pages follow each save, and an open page shows what is wrong until it is mended."""
