"""The Your turn page."""
