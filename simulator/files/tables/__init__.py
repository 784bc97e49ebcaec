"""Tables: CSV and other delimited text, workbooks, and the patterns in them."""
