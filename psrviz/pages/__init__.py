"""The pages of the explorer. Each has a folder with its options, its views and its captions."""
