"""The trained predictors. Each network is written once, and runs on NumPy or, to be trained, on PyTorch."""
