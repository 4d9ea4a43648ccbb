"""A weekly club's seasons."""
