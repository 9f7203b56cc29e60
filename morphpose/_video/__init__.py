"""Recording clips, and writing pictures as a video."""
