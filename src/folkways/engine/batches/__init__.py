"""Asking through a batch service, so that no kill or rival makes anyone pay twice."""
