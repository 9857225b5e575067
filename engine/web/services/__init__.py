"""Search services, one a file. `search.SERVICES` lists them."""
