"""Recipes: TOML files with the options for one kind of table."""
