"""Reading and writing logs, and counting the sequences in them."""
