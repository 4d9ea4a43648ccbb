"""The console. Nothing in here is public: its interface is the `holecard` command.

`visit` joins the client library to a display, of which there are two: `fullscreen` and `plain`.
What a line means (`entry`), what is said (`narration`, `status`, `pages`) and how it is laid out
(`draw`) are pure, and both displays share them.
"""
