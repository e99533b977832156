"""The Lessons page, whose cards show the views of the other pages."""
