"""Exact, certified query complexities of small concept classes."""

import lazy_loader

__version__ = "0.1.0"

# The names of __init__.pyi load on first use, so that checking a certificate imports no engine.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
