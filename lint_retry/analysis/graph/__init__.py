"""Who calls whom, and where a program is entered."""
