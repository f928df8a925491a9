"""What the command and the server both know of a folder: its settings, files and modules."""
