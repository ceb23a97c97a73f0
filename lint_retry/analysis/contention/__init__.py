"""What happens while a lock is held, and who else wants it."""
