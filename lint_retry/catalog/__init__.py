"""What libraries mean, as data: one TOML file for each, under a folder for its language."""
