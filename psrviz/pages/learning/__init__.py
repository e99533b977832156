"""The Learning page: DL(n), step by step."""
