"""Figures to pages, charts, downloads and terminal text."""
