"""Cases for the original kernels, and the means to run them. All but lowered.py also runs on Python 3.6."""
