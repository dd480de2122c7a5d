"""Profiles a whole model, and writes its submodules out as tasks."""
