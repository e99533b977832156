"""The models and theorems of Singh, James and Rudary (2004)."""
