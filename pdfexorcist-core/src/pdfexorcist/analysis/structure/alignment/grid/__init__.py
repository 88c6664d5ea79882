"""Structure recognition: the rows, columns and spans of one region."""
