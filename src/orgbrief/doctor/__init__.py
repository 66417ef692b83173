"""What `doctor` and `check` look at. `findings` has what they share."""
