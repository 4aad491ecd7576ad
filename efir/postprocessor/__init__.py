"""From the recognizer's words to turns as they are read."""
