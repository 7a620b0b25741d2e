"""One folder a chapter, named like its notebook.

Its `__init__.py` declares the metrics. Beside that are the tables that they read, their probes, and
their experiments: `observe`, which needs a model, and `summarise` and `explain`, which do not.
"""
