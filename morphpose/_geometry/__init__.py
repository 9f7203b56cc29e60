"""Models: meshes, their materials, and how a pose deforms them."""
