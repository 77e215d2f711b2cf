"""The `rovers` command."""
