"""Finds out how an operator project is called, by running its model and binding against a recorder."""
