"""Restores marks and capitals to bare words."""
