"""From an address to what is on show. The app, the exports and the static site all go this way."""
