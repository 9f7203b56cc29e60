"""Comparing schemes, checking models, plots and golden images. The modules at this level are shared."""
