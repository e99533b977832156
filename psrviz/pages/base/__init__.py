"""What a page is built on: its declaration, the request, the controls and the reply."""
