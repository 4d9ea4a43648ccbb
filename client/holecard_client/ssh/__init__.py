"""The ssh door: the console, for people who have installed nothing.

A server starts it as a program of its own. One event loop runs every visitor's console, so
whatever a visitor can make it do has a limit. Nothing here is public.
"""
