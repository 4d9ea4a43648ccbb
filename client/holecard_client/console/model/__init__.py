"""What the console knows of the lobby and the table. Nothing here touches a terminal."""
