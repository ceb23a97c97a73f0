"""What a function does, itself or through anything that it calls."""
