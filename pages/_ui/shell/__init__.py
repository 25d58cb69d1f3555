"""What surrounds every page: the server, the visitor's session and the frame."""
