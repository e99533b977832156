"""Lessons and exercises. They drive the same views as the pages do."""
