"""What every actor is made of. Start with `loop`, of which a table and a tournament are kinds."""
