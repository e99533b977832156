"""Imported by the process that workers are forked from, so that they start with the pages."""

from psrviz.pages import menu

menu.entries()
