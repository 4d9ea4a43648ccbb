"""Bot fleets, faults, reports and simulation."""
