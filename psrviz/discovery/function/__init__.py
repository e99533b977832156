"""Discovery on a function, whose Z may be only nearly of low rank."""
