"""What encloses each point of a function: masks, shields, timeouts, loops and held locks."""
