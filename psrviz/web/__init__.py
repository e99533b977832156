"""The browser's half of the explorer, and the Python that declares what is sent to it."""
