"""From poses back to the pad: locating, tracking, and making a space from clips."""
