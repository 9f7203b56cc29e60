"""`diff`: what changed in what an asset does, whatever its format, units, axes and vertex order."""
