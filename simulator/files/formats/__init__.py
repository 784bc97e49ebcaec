"""One reader class for each file format, and the registry that chooses among them."""
