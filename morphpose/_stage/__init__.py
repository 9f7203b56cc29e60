"""Several figures in one picture."""
