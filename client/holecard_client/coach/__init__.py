"""The coach: it judges decisions, reviews them, keeps your record, and drills.

Nothing here is public. `judge` and `reasons` load numpy, so the console never imports them: it
asks an `Advisor`, whose worker is another process.
"""
