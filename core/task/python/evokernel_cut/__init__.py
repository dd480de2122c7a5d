"""Cuts the modules beside a task down to what it uses. It runs none of them, and needs no PyTorch."""
