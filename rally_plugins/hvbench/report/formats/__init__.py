"""Renderers. Text, Markdown and HTML lay out a document; JSON, CSV and JUnit serialize the analysis."""
