"""Formats, one a file, each with `recognises` and `read`. `parse.FORMATS` lists them."""
