"""Automorphisms, stabilisers and orbits."""
