"""From scored blocks to passages that mean, alone, what they mean in their pages."""
