"""Assignment of an engine's words, lines or table rows to the cells of a grid."""
