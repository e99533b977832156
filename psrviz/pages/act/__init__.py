"""Acting on a PSR: two agents side by side, their values, and what learning costs them."""
