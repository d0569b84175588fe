"""Serve the built site from a Jupyter server, so that its cells run in the page."""
