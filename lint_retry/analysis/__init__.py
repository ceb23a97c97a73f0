"""Questions about a project, answered on demand and remembered."""
