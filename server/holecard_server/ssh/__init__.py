"""The server's side of the ssh door. The door itself is a program in the client's package."""
