"""CPU work, in a process of its own: judging evidence, cropping pictures, writing HTML."""
