"""A club that meets every week: seasons, and tournaments that open and start by themselves."""
