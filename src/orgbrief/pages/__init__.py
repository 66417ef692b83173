"""From a file's text to a page: its header, the gate, the mask and its blocks. It does no I/O."""
