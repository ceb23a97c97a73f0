"""The order in which a body's code can run, and where its errors go."""
