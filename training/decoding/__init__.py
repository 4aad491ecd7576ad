"""Recipes for the language model and the weights of the search."""
