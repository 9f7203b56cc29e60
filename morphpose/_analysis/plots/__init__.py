"""The functions of `morphpose.plot`, and the drawing code that they share."""
