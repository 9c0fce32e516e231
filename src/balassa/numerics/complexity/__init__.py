"""ECI and PCI, their sign and intervals, fitness, and the method of reflections."""
