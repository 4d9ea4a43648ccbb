"""Where tables, names and retired shoes are kept, and the journal that writes them."""
