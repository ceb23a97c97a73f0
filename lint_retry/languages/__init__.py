"""Reading and editing each language. Parsers are imported when a file first needs one."""
