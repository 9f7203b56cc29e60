"""Writing a stream of pictures as a video."""
