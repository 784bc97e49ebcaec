"""The .bms format as plain dicts and arrays: the zip, checked reading, and migrations."""
