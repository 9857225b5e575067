"""Formats, one a file, each with `recognises` and `read`. `choosing.FORMATS` lists them."""
