"""Imported by the process that workers are forked from, so that they start with every page loaded."""

from psrviz.pages import menu

menu()
