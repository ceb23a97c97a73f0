"""What is known of a project from its trees alone, before any name is resolved."""
