"""Tables: CSV and other delimited text, workbooks, and the values in them."""
