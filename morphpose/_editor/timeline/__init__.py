"""The timeline: its ruler, the weights drawn on it, and the changes of timing that it makes."""
