"""What several rules share: building findings, their evidence and their fixes."""
