"""Reads and writes results files, and reads tables and console logs."""
