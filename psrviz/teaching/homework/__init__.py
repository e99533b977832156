"""Homework: from a roster to a page for each student, and from their answers to marks."""
