"""Exact values of hands, rule sets and charts. `api` holds what callers need."""
