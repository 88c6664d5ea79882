"""The meaning of a cell that is printed outside it: labels, units, scales and footnotes."""
