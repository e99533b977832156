"""Reading a user's table, for logs and for a Z to check. These modules load pandas."""
