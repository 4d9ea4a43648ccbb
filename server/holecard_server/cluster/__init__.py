"""Several servers as one, on PostgreSQL. A single server never imports this.

Start with `node`. The statements that the nodes agree through are in `storage.postgres.membership`.
"""
