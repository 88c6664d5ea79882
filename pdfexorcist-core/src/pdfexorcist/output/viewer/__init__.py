"""The viewer: its HTML front end, the data that it shows, and PNG images of the same."""
