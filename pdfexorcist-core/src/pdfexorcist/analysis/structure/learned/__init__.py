"""The learned recogniser: a graph network over the words and rulings of a page."""
