"""How each kind of network is run. These modules need the models' packages."""
