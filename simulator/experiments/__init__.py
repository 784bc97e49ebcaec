"""Everything that the window shows: a package or a module for each experiment."""
