"""The case list, its filter and its search index."""
