"""The extension for VS Code: its files, and their packer."""
