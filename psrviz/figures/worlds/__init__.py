"""A POMDP drawn as a world, in SVG: from its own picture, from its map, or as a graph."""
