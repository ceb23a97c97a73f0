"""The language server. Only this package needs the extra `lsp`."""
