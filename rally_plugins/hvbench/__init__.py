"""Is this compute aggregate slower than that one, by how much, at what, and why?"""

__version__ = "0.1.0"
