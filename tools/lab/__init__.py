"""The book in JupyterLab: `python -m tools.lab`."""
