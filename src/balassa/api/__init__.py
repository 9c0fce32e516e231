"""The application layer: validated options in, results out. It never prints, prompts or exits."""
