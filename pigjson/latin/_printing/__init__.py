"""From a planned script to a module of Python or PySpark."""
