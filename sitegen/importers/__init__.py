"""Another tool's files to a study. Importers read and return; the caller writes and prints."""
