"""Jobs that are sent while a database transaction is open."""
