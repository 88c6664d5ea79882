"""Reading a decisions file, and applying its decisions to a result."""
