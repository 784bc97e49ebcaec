"""Readers and writers. Bad input raises InputError naming the file, the place and the cause."""
