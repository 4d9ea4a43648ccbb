"""Who holds each name: taking one, proving it, changing it, and which pass for each other."""
