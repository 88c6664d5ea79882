"""Writers for tables, review files and the viewer."""
