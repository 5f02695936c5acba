"""Gets the sources at their pins, verifies the evidence against them, and follows it to other commits."""
