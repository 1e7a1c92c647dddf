"""Packs a built engine, the libraries that it needs and their licences into one wheel."""
