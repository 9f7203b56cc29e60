"""Reading models and motions from files."""
