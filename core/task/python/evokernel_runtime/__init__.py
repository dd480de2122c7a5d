"""Builds a verified kernel and calls it. It needs PyTorch and a compiler, and nothing of EvoKernel."""
