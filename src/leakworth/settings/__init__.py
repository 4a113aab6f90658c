"""Every setting, declared once for Python, the command line and the workflow. Nothing here imports NumPy."""
