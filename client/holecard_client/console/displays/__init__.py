"""The full screen and the plain console, and the terminal or pipe under each."""
