"""Recipes for the files in efir/data. Run each as `python -m training.NAME DATA_FOLDER`."""
