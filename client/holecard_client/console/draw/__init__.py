"""Screens as lines of styled text. Nothing here touches a terminal."""
