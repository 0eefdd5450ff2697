"""The language server, `msweep lsp`."""
