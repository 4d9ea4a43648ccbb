"""The lobby: the list of tables, and the form that sets one up."""
