"""Views of a result for data frames and writers: typed columns, the long layout and HTML."""
