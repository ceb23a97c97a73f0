"""Finding jobs, and reading their retry policies."""
