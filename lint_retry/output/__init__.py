"""One renderer for each format. Renderers return text that ends in a newline, or none at all."""
