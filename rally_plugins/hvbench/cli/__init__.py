"""The `hvbench` command. It drives Rally or reads results, and is never a second engine."""
