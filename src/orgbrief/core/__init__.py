"""Pages, the gate and the brief. Nothing here knows a host or touches a file."""
