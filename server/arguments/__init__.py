"""Turns a call's raw arguments into typed parameters, and parameter classes into JSON schemas."""
