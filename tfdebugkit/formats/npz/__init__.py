"""Weights alone, as NumPy reads them."""
