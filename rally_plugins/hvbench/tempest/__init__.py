"""The Tempest plugin. Its tests run `hvbench run` and read the results."""
