"""What to measure, and where: the arguments of a task, checked and expanded."""
