"""The editor behind the window and the notebook widget: events go in, and frames to draw come out."""
