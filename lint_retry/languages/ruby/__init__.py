"""Ruby, read with tree-sitter."""
